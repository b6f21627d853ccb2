package main

import (
	"maps"
	"os"
	"regexp"
	"testing"

	"github.com/gpujob/gpujob/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.WithOwnCache(m)) }

func TestEachFateIsToldApart(t *testing.T) {
	folder := t.TempDir()
	testenv.Write(t, folder, "k.hip", `__global__ void k(const int* x, int* y, int* unchecked) {
  const int t = threadIdx.x;
  __syncthreads();
  *(y+t) = 2 + t;
  *(unchecked+t) = 7 - t;
  if (!x[t]) *y = 9;
}`)
	testenv.Write(t, folder, "k.yaml", `tags: [gallery]
buffers:
  x: {type: i32, count: 4, init: 1}
  y: {type: i32, count: 4}
  unchecked: {type: i32, count: 4}
modules: {m: {source: k.hip}}
steps:
  - launch: {kernel: k, grid: 1, block: 4, args: [x, y, unchecked]}
    verify: {y: 2 + i}
`)
	got, err := study(folder, regexp.MustCompile(`k.hip:[345]|t \+ 1`))
	if want := (map[fate]int{harmless: 1, caught: 1, escaped: 1, sanitized: 1}); err != nil || !maps.Equal(got, want) {
		t.Errorf("the fates are %v (%v), want %v", got, err, want)
	}
}
