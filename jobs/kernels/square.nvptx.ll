; vector_square_kernel<float> of square.hip, for NVIDIA GPUs. The mangled name tells gpujob the parameters' types.
; Pointers are typed, since libnvvm refuses the opaque `ptr` for sm_90 and older.
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()

define void @_Z20vector_square_kernelIfEvPT_PKS0_y(float* %out, float* %in, i64 %size) {
entry:
  %thread.32 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %width.32 = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %block.32 = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %blocks.32 = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  %thread = zext i32 %thread.32 to i64
  %width = zext i32 %width.32 to i64
  %block = zext i32 %block.32 to i64
  %blocks = zext i32 %blocks.32 to i64
  %stride = mul i64 %width, %blocks
  %base = mul i64 %block, %width
  %first = add i64 %base, %thread
  br label %test

test:
  %j = phi i64 [ %first, %entry ], [ %next, %body ]
  %inside = icmp ult i64 %j, %size
  br i1 %inside, label %body, label %done

body:
  %from = getelementptr float, float* %in, i64 %j
  %value = load float, float* %from, align 4
  %square = fmul float %value, %value
  %to = getelementptr float, float* %out, i64 %j
  store float %square, float* %to, align 4
  %next = add i64 %j, %stride
  br label %test

done:
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{void (float*, float*, i64)* @_Z20vector_square_kernelIfEvPT_PKS0_y, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}
