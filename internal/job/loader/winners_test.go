package loader

import (
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/testenv"
)

const tunedJob = `
params: {SPLIT: 1, WHAT: tile}
matrix:
  tile: [{M: 16}, {M: 16, SPLIT: 2}, {M: 0x20}]
  N: [1, 2, 3]
  T: [float, half]
  exclude: N == 3
tune: [$WHAT, T]
buffers: {y: {type: $T, count: N, init: M * SPLIT}}
steps: [{verify: {y: M * SPLIT}}]
`

func outcomes(file *File) string {
	var texts []string
	for _, job := range file.Jobs {
		if texts = append(texts, job.Name); job.Err != nil {
			texts = append(texts, "(wrong)")
		}
	}
	return strings.Join(texts, " ")
}

func TestASpaceForEachCombinationOfTheOtherParams(t *testing.T) {
	file := Parse("job.yaml", []byte(tunedJob), Options{Unexpanded: true})
	space := file.Jobs[1].Space
	last, _ := space.Candidate(space.Size() - 1)
	if got := outcomes(file) + ": " + strings.Join(space.Names(), " ") + ": " + last.Name; got != "job[N=1] job[N=2] job[N=3]: M SPLIT T: job[M=0x20,N=2,T=half]" {
		t.Errorf("got %s", got)
	}
}

func TestWinnersAreFoundInTheMatrix(t *testing.T) {
	winners, err := ReadWinners(testenv.Write(t, t.TempDir(), "winners.json", "\ufeff"+`{"version": 1, "winners": [
		{"job": "job", "file": "a/job.yaml", "fixed": {"N": 1}, "params": {"M": 16, "SPLIT": 2, "T": "half"}},
		{"job": "job", "file": "a/job.yaml", "fixed": {"N": 2}, "params": {"M": "0x20", "T": "float"}},
		{"job": "job", "file": "b/job.yaml", "fixed": {"N": 1}, "params": {"M": 16, "T": "float"}},
		{"job": "job", "file": "b/job.yaml", "fixed": {"N": 2}, "params": {"M": 64, "T": "float"}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"elsewhere/a/job.yaml": "job[M=16,SPLIT=2,N=1,T=half] job[M=0x20,N=2,T=float]",
		"b/job.yaml":           "job[M=16,N=1,T=float] job[N=2] (wrong)",
	} {
		if got := outcomes(Parse(path, []byte(tunedJob), Options{Winners: winners})); got != want {
			t.Errorf("%s has %s, want %s", path, got, want)
		}
	}
	if got := len(Parse("a/other.yaml", []byte("name: job"+tunedJob), Options{Winners: winners}).Jobs); got != 12 {
		t.Errorf("a namesake in another file has %d jobs, want all 12", got)
	}
}
