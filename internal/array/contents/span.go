package contents

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// LongestSpan is the most elements that Parallel hands out at once.
const LongestSpan = 256 * Block

// Span is the elements from First up to, and not including, End.
type Span struct{ First, End int64 }

// Blocks yields the first element and the length of each block in the span.
func (s Span) Blocks() iter.Seq2[int64, int] {
	return func(yield func(int64, int) bool) {
		for first := s.First; first < s.End; first += Block {
			if !yield(first, int(min(Block, s.End-first))) {
				return
			}
		}
	}
}

// Parallel covers count elements with spans that begin at multiples of Block, and works on them on
// all cores. Where the spans end depends on the number of cores. The error is that of the lowest
// span that failed, so that it does not depend on timing.
func Parallel(count int64, work func(Span) error) error {
	if count <= Block {
		if count == 0 {
			return nil
		}
		return work(Span{0, count})
	}
	return share(count, min(max(count/(4*cores())/Block, 1)*Block, LongestSpan), work)
}

// Tasks is Parallel for things of which each is worth a core's while, as a block of elements is.
func Tasks(count int64, work func(Span) error) error {
	return share(count, min(max(count/(16*cores()), 1), LongestSpan/Block), work)
}

func cores() int64 { return int64(runtime.GOMAXPROCS(0)) }

func share(count, length int64, work func(Span) error) error {
	var (
		next     atomic.Int64
		workers  sync.WaitGroup
		mutex    sync.Mutex
		failedAt = count
		failure  error
	)
	for range min(cores(), (count+length-1)/length) {
		workers.Go(func() {
			for first := next.Add(length) - length; first < count; first = next.Add(length) - length {
				if err := work(Span{first, min(first+length, count)}); err != nil {
					next.Store(count)
					mutex.Lock()
					if first < failedAt {
						failedAt, failure = first, err
					}
					mutex.Unlock()
				}
			}
		})
	}
	workers.Wait()
	return failure
}
