package scaffold

import (
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain/triton"
)

// fromTriton writes the job for a kernel whose code has parameters of these sizes.
func fromTriton(t *testing.T, folder, keys, ir string, sizes ...int) string {
	t.Helper()
	testenv.Write(t, folder, "k.cubin", "unread")
	testenv.Write(t, folder, "k.ttir", ir)
	kernel, err := triton.Read(testenv.Write(t, folder, "k.json",
		`{"name": "k", "target": {"backend": "cuda", "warp_size": 32}, "num_warps": 2, "shared": 16, `+keys+`}`))
	testenv.Must(t, err)
	built := &device.Signature{Name: "k"}
	for _, size := range sizes {
		built.Params = append(built.Params, device.Param{Size: size})
	}
	face, err := kernel.Interface(built)
	testenv.Must(t, err)
	return string(FromTriton("k.json", kernel, face))
}

func TestTritonKernel(t *testing.T) {
	folder := t.TempDir()
	job := fromTriton(t, folder, `"global_scratch_size": 128`,
		`tt.func public @k(%x: !tt.ptr<f8E4M3FNUZ>, %y: !tt.ptr<bf16>, %total: !tt.ptr<f32>, %n: i32 {tt.divisibility = 16 : i32}, %gain: f32) {
  %0 = tt.splat %x : !tt.ptr<f8E4M3FNUZ> -> tensor<8x!tt.ptr<f8E4M3FNUZ>>
  %1:2 = scf.for %at = %c0 to %n step %c1 iter_args(%from = %0, %to = %y) -> (tensor<8x!tt.ptr<f8E4M3FNUZ>>, !tt.ptr<bf16>) : i32 {
    %2 = tt.load %from : tensor<8x!tt.ptr<f8E4M3FNUZ>>
    tt.store %to, %2 : !tt.ptr<bf16>
  }
  %3 = tt.atomic_rmw fadd, relaxed, gpu, %total, %gain : (!tt.ptr<f32>, f32) -> f32
}`, 8, 8, 8, 4, 4, 8, 8)
	wantLines(t, job, "n: 1104  # i32, a multiple of 16", "x: {type: f8e4m3, count: n, init: ", "y: {type: bf16, count: n}",
		"total: {type: f32, count: n, init: ", "args: [x, y, total, n, gain, global_scratch]", "verify:\n      y: TODO", "total: TODO")
	if module := filledIn(t, folder, job, "sm_90"); module.Kind != plan.Triton || module.Fixed.Threads != 64 {
		t.Errorf("got %+v", module)
	}
}

func TestTritonTensorDescriptor(t *testing.T) {
	job := fromTriton(t, t.TempDir(), `"tensordesc_meta": [{"swizzle": 2, "block_size": [16, 32]}]`,
		`tt.func public @k(%d: !tt.tensordesc<tensor<16x32xf16>>, %d_0: i32, %d_1: i32, %d_2: i64, %d_3: i64, %rows: i32) {
  tt.descriptor_store %d[%rows, %rows], %zeros : !tt.tensordesc<tensor<16x32xf16>>, tensor<16x32xf16>
}`, 128, 4, 4, 8, 8, 4, 8, 8)
	wantLines(t, job, "d: {type: f16, shape: [256, 256]}", "d_map: {tensor_map: d, box: [16, 32], swizzle: 64}",
		`args: [d_map, 256, 256, "stride(d, 0)", "stride(d, 1)", rows]`, "d: TODO")
}
