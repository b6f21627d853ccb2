package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/result"
)

func TestATuningShowsItsBestTenAndPlotsThemAll(t *testing.T) {
	const hostile = "<b>\x1b[2J"
	tuning := result.Tuning{Name: "gemm", Tuned: []string{"T", "BM"}, Size: 40, Tried: 31, Complete: true, Winner: "c0"}
	for n := range 30 {
		tuning.Candidates = append(tuning.Candidates, result.Candidate{
			Name: fmt.Sprint("c", n), Trial: 30 - n, Status: result.Passed, MedianSeconds: 1e-3 + float64(n)*1e-4, Samples: 5,
			Params: map[string]result.Value{"T": {Text: hostile}, "BM": {Text: fmt.Sprint(100 + n)}},
		})
	}
	tuning.Candidates = append(tuning.Candidates, result.Candidate{Trial: 31, Status: result.Skipped, Message: "too large " + hostile})
	r := Merge([]*result.Report{{Tunings: []result.Tuning{tuning}}, {Tunings: []result.Tuning{{Name: "empty", Winner: "gone"}}}})
	Conclude(r)
	var text strings.Builder
	if err := NewText(&text, false).Summary(r); err != nil {
		t.Fatal(err)
	}
	page := pageOf(t, r, nil)
	for _, shown := range []string{text.String(), page} {
		for _, want := range []string{"tried 31 of 40 candidates", "30 passed, 1 dropped; the rest are excluded", "90.0%", "too large", "no winner"} {
			if !strings.Contains(shown, want) {
				t.Errorf("%q is missing from %.2000s", want, shown)
			}
		}
		if strings.Contains(shown, "100.0%") || strings.Contains(shown, "\x1b") {
			t.Errorf("an eleventh row or an escape is in %.2000s", shown)
		}
	}
	if dots := strings.Count(page, "s</title></circle>"); dots != 30 || strings.Contains(page, "<b>\ufffd") {
		t.Errorf("the page has %d dots, or a param's markup", dots)
	}
}
