#include "textflag.h"

// BEGIN goes to end unless out, which it puts in DI, has eight lanes to work on. AX counts those done, up to CX.
#define BEGIN \
	MOVQ out_base+0(FP), DI \
	MOVQ out_len+8(FP), CX  \
	XORQ AX, AX             \
	CMPB ·hasAVX2(SB), $0   \
	JEQ  end                \
	ANDQ $-8, CX            \
	JZ   end

// STORE puts Y0 and Y1 into the next eight lanes, and goes to next if there are more.
#define STORE \
	VMOVUPD Y0, (DI)(AX*8)   \
	VMOVUPD Y1, 32(DI)(AX*8) \
	ADDQ    $8, AX           \
	CMPQ    AX, CX           \
	JB      next             \
	VZEROUPPER

// ZIP is the body of func(out, a, b []T) (done int).
#define ZIP(OPERATION) \
	BEGIN                          \
	MOVQ      a_base+24(FP), SI    \
	MOVQ      b_base+48(FP), DX    \
next:                              \
	VMOVUPD   (SI)(AX*8), Y0       \
	VMOVUPD   32(SI)(AX*8), Y1     \
	OPERATION (DX)(AX*8), Y0, Y0   \
	OPERATION 32(DX)(AX*8), Y1, Y1 \
	STORE                          \
end:                               \
	MOVQ      AX, done+72(FP)      \
	RET

// COUNT is the body of func(out []T, before *[8]T, stride T) (done int).
#define COUNT(ADD) \
	BEGIN                          \
	MOVQ         before+24(FP), SI \
	MOVQ         stride+32(FP), X2 \
	VBROADCASTSD X2, Y2            \
	VMOVUPD      (SI), Y0          \
	VMOVUPD      32(SI), Y1        \
next:                              \
	ADD          Y2, Y0, Y0        \
	ADD          Y2, Y1, Y1        \
	STORE                          \
end:                               \
	MOVQ         AX, done+40(FP)   \
	RET

TEXT ·packedAddInts(SB), NOSPLIT, $0-80
	ZIP(VPADDQ)

TEXT ·packedAdd(SB), NOSPLIT, $0-80
	ZIP(VADDPD)

TEXT ·packedSubtract(SB), NOSPLIT, $0-80
	ZIP(VSUBPD)

TEXT ·packedMultiply(SB), NOSPLIT, $0-80
	ZIP(VMULPD)

TEXT ·packedDivide(SB), NOSPLIT, $0-80
	ZIP(VDIVPD)

TEXT ·packedCountInts(SB), NOSPLIT, $0-48
	COUNT(VPADDQ)

TEXT ·packedCount(SB), NOSPLIT, $0-48
	COUNT(VADDPD)
