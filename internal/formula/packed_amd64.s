#include "textflag.h"

// ZIP is the body of func(out, a, b []T) (done int), for eight-byte lanes.
#define ZIP(OPERATION) \
	MOVQ      out_base+0(FP), DI  \
	MOVQ      out_len+8(FP), CX   \
	MOVQ      a_base+24(FP), SI   \
	MOVQ      b_base+48(FP), DX   \
	XORQ      AX, AX              \
	ANDQ      $-4, CX             \
	JZ        end                 \
next:                             \
	MOVUPD    (SI)(AX*8), X0      \
	MOVUPD    16(SI)(AX*8), X1    \
	MOVUPD    (DX)(AX*8), X2      \
	MOVUPD    16(DX)(AX*8), X3    \
	OPERATION X2, X0              \
	OPERATION X3, X1              \
	MOVUPD    X0, (DI)(AX*8)      \
	MOVUPD    X1, 16(DI)(AX*8)    \
	ADDQ      $4, AX              \
	CMPQ      AX, CX              \
	JB        next                \
end:                              \
	MOVQ      AX, done+72(FP)     \
	RET

TEXT ·packedAddInts(SB), NOSPLIT, $0-80
	ZIP(PADDQ)

TEXT ·packedAdd(SB), NOSPLIT, $0-80
	ZIP(ADDPD)

TEXT ·packedSubtract(SB), NOSPLIT, $0-80
	ZIP(SUBPD)

TEXT ·packedMultiply(SB), NOSPLIT, $0-80
	ZIP(MULPD)

TEXT ·packedDivide(SB), NOSPLIT, $0-80
	ZIP(DIVPD)
