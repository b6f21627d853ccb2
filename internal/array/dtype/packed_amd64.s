#include "textflag.h"

#define UNORDERED $3
#define LOW_HALVES $0x88
#define HIGH_HALVES $0xDD
#define IN_ORDER $0xD8 // undoes the shuffles' working on each half of a register alone

// BEGIN and END surround what is done to the eight scalars from AX on, with DI as to and SI as from. That may jump to stop.
#define BEGIN(COUNT) \
	MOVQ to_base+0(FP), DI    \
	MOVQ from_base+24(FP), SI \
	MOVQ COUNT, CX            \
	XORQ AX, AX               \
	CMPB ·hasAVX2(SB), $0     \
	JEQ  end                  \
	ANDQ $-8, CX              \
	JZ   end                  \
next:

#define END \
	ADDQ $8, AX          \
	CMPQ AX, CX          \
	JB   next            \
stop:                    \
	VZEROUPPER           \
end:                     \
	MOVQ AX, done+48(FP) \
	RET

TEXT ·loadPacked32(SB), NOSPLIT, $0-56
	BEGIN(to_len+8(FP))
	VMOVUPS   (SI)(AX*4), Y0
	VCVTPS2PD (SI)(AX*4), Y1
	VCVTPS2PD 16(SI)(AX*4), Y2
	VCMPPS    UNORDERED, Y0, Y0, Y0
	VTESTPS   Y0, Y0
	JNZ       stop
	VMOVUPD   Y1, (DI)(AX*8)
	VMOVUPD   Y2, 32(DI)(AX*8)
	END

TEXT ·storePacked32(SB), NOSPLIT, $0-56
	BEGIN(from_len+32(FP))
	VCVTPD2PSY (SI)(AX*8), X0
	VCVTPD2PSY 32(SI)(AX*8), X1
	VMOVUPS    X0, (DI)(AX*4)
	VMOVUPS    X1, 16(DI)(AX*4)
	VCMPPS     UNORDERED, X0, X1, X0
	VTESTPS    X0, X0
	JNZ        stop
	END

TEXT ·storeIntsAsFloats32(SB), NOSPLIT, $0-56
	BEGIN(from_len+32(FP))
	VMOVUPS   (SI)(AX*8), Y0
	VSHUFPS   LOW_HALVES, 32(SI)(AX*8), Y0, Y1
	VSHUFPS   HIGH_HALVES, 32(SI)(AX*8), Y0, Y2
	VPSRAD    $31, Y1, Y0                       // an i32's high half is its sign
	VPXOR     Y0, Y2, Y0
	VPTEST    Y0, Y0
	JNZ       stop
	VCVTDQ2PS Y1, Y1
	VPERMPD   IN_ORDER, Y1, Y1
	VMOVUPS   Y1, (DI)(AX*4)
	END

TEXT ·storeInts32(SB), NOSPLIT, $0-56
	BEGIN(from_len+32(FP))
	VMOVUPS (SI)(AX*8), Y0
	VSHUFPS LOW_HALVES, 32(SI)(AX*8), Y0, Y0
	VPERMPD IN_ORDER, Y0, Y0
	VMOVUPS Y0, (DI)(AX*4)
	END
