; vector_square_kernel<float> of square.hip, for any AMD GPU. The mangled name tells gpujob the parameters' types.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()

define protected amdgpu_kernel void @_Z20vector_square_kernelIfEvPT_PKS0_y(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %size) {
entry:
  ; The dispatch packet has the block's threads at byte 4, and the whole grid's at byte 12.
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %width.at = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %width.16 = load i16, ptr addrspace(4) %width.at, align 4
  %width = zext i16 %width.16 to i32
  %stride.at = getelementptr i8, ptr addrspace(4) %packet, i64 12
  %stride.32 = load i32, ptr addrspace(4) %stride.at, align 4
  %stride = zext i32 %stride.32 to i64
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %base = mul i32 %block, %width
  %first.32 = add i32 %base, %thread
  %first = zext i32 %first.32 to i64
  br label %test

test:
  %j = phi i64 [ %first, %entry ], [ %next, %body ]
  %inside = icmp ult i64 %j, %size
  br i1 %inside, label %body, label %done

body:
  %from = getelementptr float, ptr addrspace(1) %in, i64 %j
  %value = load float, ptr addrspace(1) %from, align 4
  %square = fmul float %value, %value
  %to = getelementptr float, ptr addrspace(1) %out, i64 %j
  store float %square, ptr addrspace(1) %to, align 4
  %next = add i64 %j, %stride
  br label %test

done:
  ret void
}
