package verify

import (
	"testing"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/result"
)

func TestExpectedValuesAreSharedOnlyByTheSameRuleAndInputs(t *testing.T) {
	const side, rule = 128, `equals: "sum(x[row][j] * x[j][col] for j in range(128)) + k"`
	all := func(value float64) *contents.Array {
		return computed(dtype.F32, dtype.Shape{side, side}, func(int64) float64 { return value })
	}
	lastDiffers := computed(dtype.F32, dtype.Shape{side, side}, func(i int64) float64 { return float64(1 + i/(side*side-1)) })
	defer func(bytes int64) { memoBytes = bytes }(memoBytes)
	memoBytes = 3 * all(0).Bytes()
	memo := new(Memo)
	var first *contents.Array
	for n, c := range []struct {
		rule string
		x, y *contents.Array
		k    int64
		want result.Status
		kept int
	}{
		{rule, all(1), all(130), 2, result.Passed, 1},
		{rule + ", atol: 0.5", all(1), all(130), 2, result.Passed, 1},
		{rule, all(1), all(131), 2, result.Failed, 1},
		{rule, all(1), all(130), 3, result.Failed, 2},
		{rule, lastDiffers, all(130), 2, result.Failed, 3},
		{`equals: "x[i] + 129"`, all(1), all(130), 2, result.Passed, 3}, // too cheap to keep
		{`equals: "sum(x[row][j] * x[j][col] for j in range(127)) + k"`, all(1), all(130), 2, result.Failed, 3},
	} {
		in := inputsOf(c.y, c.x)
		in.Memo, in.Variables[0] = memo, c.k
		if got := verdictOf(t, in, c.rule); got.Status != c.want || len(memo.kept) != c.kept {
			t.Fatalf("case %d: %s with %d arrays kept, want %s with %d", n, got.Status, len(memo.kept), c.want, c.kept)
		}
		if n == 0 {
			first = memo.kept[0].values
		}
		if isKept := memo.kept[0].values == first; isKept != (n < 6) {
			t.Fatalf("case %d: the first values are kept: %t", n, isKept)
		}
	}
}
