#include "go_asm.h"
#include "textflag.h"

GLOBL ·relayAddress(SB), NOPTR|RODATA, $8
DATA ·relayAddress(SB)/8, $relay<>(SB)

// relay is a C function of a key. Its frame holds a semaphore, and then the key.
TEXT relay<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ $40, SP
	MOVQ DI, 32(SP)
	MOVQ SP, DI
	XORL SI, SI
	XORL DX, DX
	MOVQ ·desk+shared_semInit(SB), AX
	CALL AX

vacant:
	LEAQ  ·desk+shared_vacant(SB), DI
	MOVQ  ·desk+shared_semWait(SB), AX
	CALL  AX
	TESTL AX, AX
	JNZ   vacant

	MOVQ 32(SP), AX
	MOVQ AX, ·desk+shared_key(SB)
	MOVQ SP, ·desk+shared_done(SB)
	LEAQ ·desk+shared_offered(SB), DI
	MOVQ ·desk+shared_semPost(SB), AX
	CALL AX

done:
	MOVQ  SP, DI
	MOVQ  ·desk+shared_semWait(SB), AX
	CALL  AX
	TESTL AX, AX
	JNZ   done

	ADDQ $40, SP
	RET
