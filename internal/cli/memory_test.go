package cli

import "testing"

func TestOnlyAHeapOfTextIsCollectedSooner(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		live, scanned uint64
		want          int
	}{{0, 0, 100}, {20 * mib, 0, 100}, {900 * mib, 400 * mib, 100}, {96 * mib, mib, 25}, {900 * mib, mib, 10}} {
		if got := garbagePercent(c.live, c.scanned); got != c.want {
			t.Errorf("with %d bytes live and %d scanned: got %d%%, want %d%%", c.live, c.scanned, got, c.want)
		}
	}
}
