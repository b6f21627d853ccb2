package device

import "testing"

func TestAssumedFacts(t *testing.T) {
	for arch, want := range map[string]struct {
		warp      int
		sharedKiB int64
	}{
		"cpu": {32, 64}, "gfx90a": {64, 64}, "gfx950:xnack-": {64, 160}, "GFX1100": {32, 64},
		"gfx9-4-generic": {64, 64}, "gfx10-3-generic": {32, 64}, "gfx11-generic": {32, 64},
		"sm_75": {32, 64}, "sm_80": {32, 163}, "sm_89": {32, 99}, "sm_90a": {32, 227}, "sm_120f": {32, 99},
	} {
		if got, err := Assumed(arch); err != nil || got.WarpSize != want.warp || got.MaxShared != want.sharedKiB<<10 {
			t.Errorf("%s has warps of %d and %d bytes (%v), want %+v", arch, got.WarpSize, got.MaxShared, err, want)
		}
	}
	for _, arch := range []string{"gfx-generic", "gfx11-", "sm_9", "generic"} {
		if _, err := Assumed(arch); err == nil {
			t.Errorf("%s is taken for an architecture", arch)
		}
	}
}
