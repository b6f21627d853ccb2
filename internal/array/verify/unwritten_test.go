package verify

import (
	"testing"

	"github.com/gpujob/gpujob/result"
)

func TestNoPassRestsOnAnUnwrittenInput(t *testing.T) {
	for _, c := range []struct {
		y, x, rule string
		want       result.Status
	}{
		{"i32: 1 P", "i32: 1 P", "equals: 'x[i]'", result.Failed},
		{"i16: 1 P P", "i16: 1 P P", "equals: 'x[i]'", result.Failed},
		{"f32: 1 nan", "f32: 1 P", "equals: '2 * x[i] - 1'", result.Failed},
		{"i32: 1 1", "i32: 1 P", "equals: 'i32(x[i] > 0)'", result.Failed},
		{"i32: 1 5", "i32: 1 P", "holds: 'actual[i] <= x[i]'", result.Failed},
		{"i32: 1 1", "i32: 1 P", "equals: 'x[0]'", result.Passed},
		{"i32: 1 0", "i32: 1 P", "equals: 'x[i]', where: i == 0", result.Passed},
		{"i32: 1 #7FF57FF5", "i32: 1 2", "equals: 'select(i == 0, x[0], 0x7FF57FF5)'", result.Passed},
		{"u8: 245 3", "u8: 245 3", "equals: 'x[i]'", result.Passed},
	} {
		in := inputsOf(written(c.y), written(c.x))
		in.Outputs = []string{"x"}
		if got := must(attempt(in, c.rule)); got.Status != c.want {
			t.Errorf("%+v: %s, %s", c, got.Status, got.Summary)
		}
	}
}
