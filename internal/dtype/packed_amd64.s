#include "textflag.h"

#define UNORDERED $3
#define LOW_HALVES $0x88
#define HIGH_HALVES $0xDD

TEXT ·loadPacked32(SB), NOSPLIT, $0-56
	MOVQ to_base+0(FP), DI
	MOVQ to_len+8(FP), CX
	MOVQ from_base+24(FP), SI
	XORQ AX, AX
	ANDQ $-4, CX
	JZ   end

next:
	MOVUPS   (SI)(AX*4), X0
	CVTPS2PD (SI)(AX*4), X1
	CVTPS2PD 8(SI)(AX*4), X2
	CMPPS    X0, X0, UNORDERED
	MOVMSKPS X0, DX
	TESTL    DX, DX
	JNZ      end
	MOVUPD   X1, (DI)(AX*8)
	MOVUPD   X2, 16(DI)(AX*8)
	ADDQ     $4, AX
	CMPQ     AX, CX
	JB       next

end:
	MOVQ AX, done+48(FP)
	RET

TEXT ·storePacked32(SB), NOSPLIT, $0-56
	MOVQ to_base+0(FP), DI
	MOVQ from_base+24(FP), SI
	MOVQ from_len+32(FP), CX
	XORQ AX, AX
	ANDQ $-4, CX
	JZ   end

next:
	MOVUPD   (SI)(AX*8), X0
	MOVUPD   16(SI)(AX*8), X1
	CVTPD2PS X0, X0
	CVTPD2PS X1, X1
	MOVLHPS  X1, X0
	MOVUPS   X0, (DI)(AX*4)
	CMPPS    X0, X0, UNORDERED
	MOVMSKPS X0, DX
	TESTL    DX, DX
	JNZ      end
	ADDQ     $4, AX
	CMPQ     AX, CX
	JB       next

end:
	MOVQ AX, done+48(FP)
	RET

TEXT ·storeIntsAsFloats32(SB), NOSPLIT, $0-56
	MOVQ to_base+0(FP), DI
	MOVQ from_base+24(FP), SI
	MOVQ from_len+32(FP), CX
	XORQ AX, AX
	ANDQ $-4, CX
	JZ   end

next:
	MOVUPS   (SI)(AX*8), X0
	MOVUPS   16(SI)(AX*8), X1
	MOVAPS   X0, X2
	SHUFPS   LOW_HALVES, X1, X0
	SHUFPS   HIGH_HALVES, X1, X2
	CVTPL2PS X0, X1
	MOVUPS   X1, (DI)(AX*4)
	PSRAL    $31, X0             // an i32's high half is its sign
	PCMPEQL  X0, X2
	MOVMSKPS X2, DX
	CMPL     DX, $0xF
	JNE      end
	ADDQ     $4, AX
	CMPQ     AX, CX
	JB       next

end:
	MOVQ AX, done+48(FP)
	RET

TEXT ·storeInts32(SB), NOSPLIT, $0-56
	MOVQ to_base+0(FP), DI
	MOVQ from_base+24(FP), SI
	MOVQ from_len+32(FP), CX
	XORQ AX, AX
	ANDQ $-4, CX
	JZ   end

next:
	MOVUPS (SI)(AX*8), X0
	MOVUPS 16(SI)(AX*8), X1
	SHUFPS LOW_HALVES, X1, X0
	MOVUPS X0, (DI)(AX*4)
	ADDQ   $4, AX
	CMPQ   AX, CX
	JB     next

end:
	MOVQ AX, done+48(FP)
	RET
