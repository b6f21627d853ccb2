package kernelsource

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/diag"
)

// survive checks that any text gives a unit or a mistake that has a place.
func survive(t *testing.T, source, kernel string) {
	t.Helper()
	defer func() {
		if cause := recover(); cause != nil {
			t.Log(source)
			panic(cause)
		}
	}()
	module := codeModule(strings.ReplaceAll(source, "include", ""), kernel) // no file of the machine's is read
	module.Pos = jobPos
	if kernel == "" {
		module.Kernels = nil
	}
	_, undescribed := Describe(module, testPlatform)
	_, unprepared := Prepare(module, testPlatform, true)
	for _, problem := range append(diag.All(undescribed), diag.All(unprepared)...) {
		if problem.Class != diag.Job || problem.Pos.File == "" {
			t.Errorf("not a placed mistake in the job: %v", problem)
		}
	}
}

func FuzzPrepare(f *testing.F) {
	for _, c := range meanings {
		f.Add(c.source, c.kernel)
	}
	f.Fuzz(survive)
}

// TestDamagedSources moves whole tokens, which reaches further into the parser than changing bytes does.
func TestDamagedSources(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		c := meanings[random.IntN(len(meanings))]
		var pieces []string
		end := int32(0)
		for _, token := range lexAll(c.source) {
			pieces, end = append(pieces, c.source[end:token.end]), token.end
		}
		for range 1 + random.IntN(8) {
			at, from := random.IntN(len(pieces)), random.IntN(len(pieces))
			switch random.IntN(8) {
			case 0:
				pieces = pieces[:at+1]
			case 1, 2, 3:
				pieces[at] = ""
			default:
				pieces = slices.Insert(pieces, at, pieces[from])
			}
		}
		survive(t, strings.Join(pieces, ""), c.kernel)
	}
}
