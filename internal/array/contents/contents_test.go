package contents

import (
	"bytes"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

func onCores(t *testing.T, test func(t *testing.T)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 3, 16} {
		runtime.GOMAXPROCS(cores)
		t.Run(fmt.Sprint(cores, " cores"), test)
	}
}

func TestParallelCoversEachElementOnce(t *testing.T) {
	onCores(t, func(t *testing.T) {
		for _, count := range []int64{0, 1, Block, Block + 1, 77*Block - 1, 5*LongestSpan + 3} {
			visits := make([]byte, count)
			err := Parallel(count, func(span Span) error {
				for first, n := range span.Blocks() {
					if first%Block != 0 || n < 1 || n > Block || span.End-span.First > LongestSpan {
						return fmt.Errorf("a block of %d at %d in %v", n, first, span)
					}
					for k := range n {
						visits[first+int64(k)]++
					}
				}
				return nil
			})
			if once := bytes.Count(visits, []byte{1}); err != nil || once != len(visits) {
				t.Errorf("%d of %d were visited once: %v", once, count, err)
			}
		}
	})
}

func TestParallelStopsAndGivesTheLowestError(t *testing.T) {
	onCores(t, func(t *testing.T) {
		for range 20 {
			var spans atomic.Int64
			err := Parallel(1<<40, func(span Span) error {
				spans.Add(1)
				runtime.Gosched()
				if span.End > 3*LongestSpan {
					return fmt.Errorf("at %d", span.First/LongestSpan)
				}
				return nil
			})
			if err == nil || err.Error() != "at 3" || spans.Load() > 100 {
				t.Fatalf("got %v after %d spans", err, spans.Load())
			}
		}
	})
}

// counted is a source that keeps count of what is read, and of the readers that are open.
type counted struct {
	Source
	read, open atomic.Int64
	err        error
}

func (c *counted) Open(Span) Reader { c.open.Add(1); return c }
func (c *counted) Close()           { c.open.Add(-1) }

func (c *counted) Read(first int64, n int) ([]byte, error) {
	c.read.Add(int64(n))
	block, _ := c.Source.Open(Span{}).Read(first, n)
	return block, c.err
}

func TestWholeReadsOnce(t *testing.T) {
	shape := dtype.Shape{7, 1001}
	want := make([]byte, 2*shape.Count())
	for n := range want {
		want[n] = byte(n % 251)
	}
	source := &counted{Source: Held(dtype.U16.Type(), shape, want).Source}
	array := &Array{Type: dtype.U16.Type(), Shape: shape, Source: source}
	for range 2 {
		if got, err := array.Whole(); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("wrong bytes, or %v", err)
		}
	}
	source.err = diag.New(diag.Job, "no value")
	if _, err := (&Array{Type: array.Type, Shape: dtype.Shape{1}, Source: source}).Whole(); err == nil {
		t.Error("a failed read is no error")
	}
	if source.read.Load() != shape.Count()+1 || source.open.Load() != 0 {
		t.Errorf("%d elements were read, and %d readers are open", source.read.Load(), source.open.Load())
	}
}

func TestWholeRefusesWhatCannotFit(t *testing.T) {
	_, err := (&Array{Type: dtype.F64.Type(), Shape: dtype.Shape{1 << 50}}).Whole()
	if err == nil || diag.ClassOf(err) != diag.Machine {
		t.Errorf("got %v", err)
	}
}
