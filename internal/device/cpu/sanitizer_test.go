package cpu_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

func buildDoubtful(t *testing.T) rig {
	t.Helper()
	return build(t, device.Options{Sanitize: true}, "doubtful.hip", plan.Module{}, "arrival", "fillEven", "storePoison", "readAll",
		"addAtomically", "swapAtomically", "exchangeFirst", "readFirstByte", "fillFields", "copyPadding", "wraps", "discardsPoison")
}

func TestOrderFollowsTheSeed(t *testing.T) {
	r := buildDoubtful(t)
	for name, shape := range map[string][2]int{"blocks": {70000, 1}, "warps": {1, 1024}} {
		order := func(seed uint64) []int32 {
			r.seed = seed
			got, err := r.run(t, "arrival", line(shape[0]), line(shape[1]), 0)
			testenv.Must(t, err)
			return got
		}
		first := order(1)
		if !slices.Equal(first, order(1)) || slices.Equal(first, order(2)) {
			t.Errorf("the order of %s does not follow the seed", name)
		}
		slices.Sort(first)
		if !slices.Equal(first, order(0)) {
			t.Errorf("not every one of the %s ran once", name)
		}
	}
}

func TestUnwrittenOutputs(t *testing.T) {
	const words = 64
	pattern := []byte{0xF5, 0x7F, 0xF5, 0x7F}
	r := buildDoubtful(t)
	for _, c := range []struct {
		steps   string // kernels, or the host's copies
		finding string
	}{
		{"readAll", "read of out[0] before"},
		{"fillEven readAll", "read of out[1] before"},
		{"addAtomically", "atomic update of out[0] before"},
		{"swapAtomically", "atomic update of out[0] before"},
		{"readFirstByte", "read of out[0] before"},
		{"exchangeFirst poison readAll", "read of out[0] before"},
		{"exchangeFirst readAll", ""},
		{"storePoison readAll readAll", ""},
		{"copy readFirstByte", ""},
		{"fillFields copyPadding", ""},
	} {
		t.Run(c.steps, func(t *testing.T) {
			s := r.open(t)
			out, scratch := s.buffer("out", words), s.buffer("scratch", words)
			s.buffers[0].Poison = pattern
			copies := map[string][]byte{"poison": bytes.Repeat(pattern, words), "copy": {0xF5, 1, 2, 3}}
			steps := strings.Fields("poison " + c.steps)
			var err error
			for _, step := range steps {
				testenv.Must(t, err)
				if copies[step] != nil {
					err = s.Queue().CopyIn(out, copies[step])
				} else {
					err = s.Queue().Launch(s.prepare(r.image, step, line(1), line(words/2), out, scratch))
				}
			}
			if c.finding == "" {
				testenv.Must(t, err)
				return
			}
			r.wantFault(t, err, steps[len(steps)-1], c.finding)
		})
	}
}

func TestDynamicSharedMemoryIsNotBlamedWhereThereIsNone(t *testing.T) {
	const name = "intoUnusedDynamic"
	r := build(t, device.Options{Sanitize: true}, "wrong.hip", plan.Module{}, name)
	_, err := r.run(t, name, line(1), line(1), 0)
	r.wantFault(t, err, name, "shared variable tile at byte 80000 of 256")
}

func TestAShuffleFromAnAbsentLaneIsAClue(t *testing.T) {
	r := buildDoubtful(t)
	s := r.open(t)
	warner := s.Device.(device.Warner)
	for threads, want := range map[int]string{16: "doubtful.hip:36 in block (0,0,0), thread (8,0,0) read lane 16,", 32: ""} {
		launch := s.prepare(r.image, "discardsPoison", line(1), line(threads), s.buffer("out", 1), s.buffer("scratch", 1))
		warner.TakeClue() // another test's, which the runtime outlives
		testenv.Must(t, s.Queue().Launch(launch))
		if got := warner.TakeClue(); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%d threads give %q, want %q", threads, got, want)
		}
		if again := warner.TakeClue(); again != "" {
			t.Errorf("%q was taken twice", again)
		}
	}
}

func TestSignedOverflow(t *testing.T) {
	r := buildDoubtful(t)
	s := r.open(t)
	out := s.buffer("out", 64)
	launch := s.prepare(r.image, "wraps", line(2), line(32), out, s.buffer("scratch", 2))
	warner := s.Device.(device.Warner)
	for range 2 {
		testenv.Must(t, s.Queue().Launch(launch))
		got := warner.TakeWarnings()
		if len(got) != 1 || got[0].Code != result.CodeSignedOverflow || got[0].Pos.String() != r.file+":29" ||
			!strings.Contains(got[0].Message, "1073741824 * 4 does not fit in 32 bits") {
			t.Fatalf("got %v, want one warning about the product", got.Err())
		}
	}
	if left := warner.TakeWarnings(); len(left) > 0 {
		t.Errorf("%v was taken twice", left.Err())
	}
	if got := s.read(out, 1)[0]; got != 1 {
		t.Errorf("the arithmetic gave %d, and wrapping gives 1", got)
	}
	testenv.Must(t, s.Queue().Launch(s.prepare(r.image, "discardsPoison", line(1), line(16), out, s.buffer("scratch", 1))))
	if got := warner.TakeWarnings(); len(got) > 0 {
		t.Errorf("a sum of poison gave %v", got.Err())
	}
}
