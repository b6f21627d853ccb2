#include "go_asm.h"
#include "textflag.h"

GLOBL ·relayAddress(SB), NOPTR|RODATA, $8
DATA ·relayAddress(SB)/8, $relay<>(SB)

// relay is a C function of a key. Its frame holds a semaphore, the key, and the two registers that it must keep.
TEXT relay<>(SB), NOSPLIT|NOFRAME, $0
	SUB  $64, RSP
	MOVD R0, 32(RSP)
	MOVD R19, 40(RSP)
	MOVD R30, 48(RSP)
	MOVD $·desk(SB), R19
	MOVD RSP, R0
	MOVD ZR, R1
	MOVD ZR, R2
	MOVD shared_semInit(R19), R9
	CALL (R9)

vacant:
	ADD   $shared_vacant, R19, R0
	MOVD  shared_semWait(R19), R9
	CALL  (R9)
	CBNZW R0, vacant

	MOVD 32(RSP), R0
	MOVD R0, shared_key(R19)
	MOVD RSP, R0
	MOVD R0, shared_done(R19)
	ADD  $shared_offered, R19, R0
	MOVD shared_semPost(R19), R9
	CALL (R9)

done:
	MOVD  RSP, R0
	MOVD  shared_semWait(R19), R9
	CALL  (R9)
	CBNZW R0, done

	MOVD 40(RSP), R19
	MOVD 48(RSP), R30
	ADD  $64, RSP
	RET
