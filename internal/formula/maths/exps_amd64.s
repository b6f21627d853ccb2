#include "textflag.h"

// The names in the comments are those of exp, in exp.go. Nothing is fused, so the bits are the same.
TEXT ·expAVX2(SB), NOSPLIT, $0-72
	MOVQ         out_base+0(FP), DI
	MOVQ         out_len+8(FP), CX
	MOVQ         x_base+24(FP), SI
	MOVQ         powers+48(FP), DX
	MOVQ         constants+56(FP), BX
	XORQ         AX, AX
	ANDQ         $-4, CX
	JZ           end
	VBROADCASTSD 16(BX), Y15 // the shifter
	VBROADCASTSD 24(BX), Y14
	VBROADCASTSD 32(BX), Y13
	VBROADCASTSD 40(BX), Y12
	VBROADCASTSD 48(BX), Y11
	VBROADCASTSD 56(BX), Y10
	VBROADCASTSD 64(BX), Y9
	VPCMPEQQ     Y8, Y8, Y8

next:
	VMOVUPD      (SI)(AX*8), Y0
	VPSRLQ       $1, Y8, Y1
	VANDPD       Y0, Y1, Y1
	VBROADCASTSD (BX), Y2
	VCMPPD       $0x11, Y2, Y1, Y1 // less, and so no NaN
	VMOVMSKPD    Y1, R8
	CMPL         R8, $15
	JNE          end

	VBROADCASTSD 8(BX), Y1
	VMULPD       Y0, Y1, Y1
	VADDPD       Y15, Y1, Y1 // n is in the low bits
	VSUBPD       Y15, Y1, Y2 // k
	VMULPD       Y14, Y2, Y3
	VADDPD       Y0, Y3, Y3
	VMULPD       Y13, Y2, Y2
	VADDPD       Y2, Y3, Y0  // r

	VPSLLQ       $57, Y1, Y2
	VPSRLQ       $53, Y2, Y2 // the offset of the power
	VMOVQ        X2, R8
	VPEXTRQ      $1, X2, R9
	VEXTRACTI128 $1, Y2, X2
	VMOVQ        X2, R10
	VPEXTRQ      $1, X2, R11
	VMOVUPD      (DX)(R8*1), X2
	VMOVUPD      (DX)(R9*1), X3
	VINSERTF128  $1, (DX)(R10*1), Y2, Y2
	VINSERTF128  $1, (DX)(R11*1), Y3, Y3
	VUNPCKLPD    Y3, Y2, Y6  // power.high
	VUNPCKHPD    Y3, Y2, Y7  // power.low

	VMULPD Y0, Y0, Y2 // square
	VMULPD Y12, Y0, Y3
	VADDPD Y11, Y3, Y3
	VMULPD Y10, Y0, Y4
	VADDPD Y9, Y4, Y4
	VMULPD Y2, Y3, Y3
	VADDPD Y4, Y3, Y3
	VMULPD Y2, Y3, Y3
	VADDPD Y0, Y3, Y3 // growth
	VMULPD Y6, Y3, Y3
	VADDPD Y7, Y3, Y3
	VADDPD Y6, Y3, Y3 // y, rounded

	// The result is normal, so scaling it only adds to its exponent.
	VPSRLQ  $7, Y1, Y1
	VPSLLQ  $52, Y1, Y1
	VPADDQ  Y1, Y3, Y3
	VMOVUPD Y3, (DI)(AX*8)
	ADDQ    $4, AX
	CMPQ    AX, CX
	JB      next

end:
	VZEROUPPER
	MOVQ AX, done+64(FP)
	RET
