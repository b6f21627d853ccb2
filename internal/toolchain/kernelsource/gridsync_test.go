package kernelsource

import "testing"

func TestWhichKernelsSyncTheGrid(t *testing.T) {
	const helpers = "__device__ void meet(cg::grid_group& g) { g.sync(); }\n" +
		"template <bool Whole> __device__ void perhaps() { if (Whole) cg::this_grid().sync(); }\n" +
		"__device__ void again(int n) { if (n) again(n - 1); }\n"
	for body, want := range map[string]bool{
		"cg::this_grid().sync();":                true,
		"auto g = cg::this_grid(); g.sync();":    true,
		"cg::grid_group g(make()); cg::sync(g);": true,
		"auto g = cg::this_grid(); meet(g);":     true,
		"perhaps<false>(); again(3);":            false,
		"auto g = cg::this_grid(); int n = g.thread_rank(); auto b = cg::this_thread_block(); b.sync();": false,
	} {
		unit, err := Prepare(moduleOf(t, helpers+"__global__ void k() { "+body+" }", "k"), testPlatform, false)
		if err != nil {
			t.Fatal(err)
		}
		if got := unit.Kernels[0].SyncsGrid; got != want {
			t.Errorf("%s: syncs the grid: %t, want %t", body, got, want)
		}
	}
}
