package report

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

func TestJSONInPiecesIsJSONAsAWhole(t *testing.T) {
	lookalike := passing("a", gpu(0))
	lookalike.Output, lookalike.Params["steps"] = "\n \"jobs\": [\n   \"steps\": [", result.Value{Text: "["}
	lookalike.Steps = append(lookalike.Steps, lookalike.Steps...)
	for _, r := range []*result.Report{mixed(), hostileReport(), concluded(), concluded(lookalike)} {
		var whole strings.Builder
		encoder := json.NewEncoder(&whole)
		encoder.SetIndent("", " ")
		encoder.SetEscapeHTML(false)
		var want result.Report
		if encoder.Encode(r) != nil || json.Unmarshal([]byte(whole.String()), &want) != nil {
			t.Fatal("package json does not take the report")
		}
		if diff := cmp.Diff(whole.String(), write(t, "json", r)); diff != "" {
			t.Errorf("written (-want +got):\n%s", diff)
		}
		got, err := Read(testenv.Write(t, t.TempDir(), "r.json", whole.String()))
		if diff := cmp.Diff(&want, got); diff != "" {
			t.Errorf("read, with the error %v (-want +got):\n%s", err, diff)
		}
	}
}

func TestNoDamagedReportIsRead(t *testing.T) {
	const text = `{"version":1,"jobs":[{"status":"passed","steps":[{"name":"a"},{"line":1}],"seed":1},{"status":"passed","steps":[]}],"x":[{}]}`
	folder := t.TempDir()
	for n := range len(text) {
		for _, damaged := range []string{text[:n], text[:n] + text[n+1:], text[:n] + "," + text[n:], text + text[n:]} {
			_, err := Read(testenv.Write(t, folder, "r.json", damaged))
			if refused := err != nil && strings.Contains(err.Error(), "not whole JSON"); refused == json.Valid([]byte(damaged)) {
				t.Errorf("%s: the error is %v", damaged, err)
			}
		}
	}
}

func TestClipperClipsAsClipDoes(t *testing.T) {
	const text = "the quick brown fox jumps over the lazy dog"
	for most := range len(text) + 2 {
		c := clipper{most: most}
		for _, word := range strings.SplitAfter(text, " ") {
			_, _ = c.Write([]byte(word))
		}
		if got, want := c.String(), clip(text, most); got != want || len(c.kept) > 2*most {
			t.Errorf("to %d bytes: got %q, want %q, and %d are held", most, got, want, len(c.kept))
		}
	}
}

// heapWatcher notes how much is live at each mebibyte that is written to it, from the first byte.
type heapWatcher struct {
	written, next int
	most          int64
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func (h *heapWatcher) Write(text []byte) (int, error) {
	if h.written += len(text); h.written > h.next {
		h.most, h.next = max(h.most, liveBytes()), h.written+1<<20
	}
	return len(text), nil
}

func TestWritersHoldNoCopyOfAJobsOutput(t *testing.T) {
	job := passing("talker", gpu(0))
	job.Steps[0].Output = strings.Repeat("a line of what a kernel printed\n", 4096)
	for range 6 {
		job.Steps = append(job.Steps, job.Steps...)
	}
	printed := int64(len(job.Steps) * len(job.Steps[0].Output))
	for _, format := range []string{"json", "text"} {
		before, heap := liveBytes(), heapWatcher{}
		if err := formats[format](&heap, concluded(job)); err != nil || heap.most-before > printed/2 {
			t.Errorf("%s holds %d bytes for %d of output; the error is %v", format, heap.most-before, printed, err)
		}
	}
}
