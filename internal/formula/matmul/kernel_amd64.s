#include "textflag.h"

// Each function is a tileFunc. DI is c, and R8 its stride in bytes. SI and R10 are rows 0 and 3 of a, and R9 its stride.
// DX is b, and CX its end.
#define ARGUMENTS \
	MOVQ c_base+0(FP), DI   \
	MOVQ cStride+24(FP), R8 \
	SHLQ $3, R8             \
	MOVQ a_base+32(FP), SI  \
	MOVQ aStride+56(FP), R9 \
	SHLQ $3, R9             \
	LEAQ (SI)(R9*2), R10    \
	ADDQ R9, R10            \
	MOVQ b_base+64(FP), DX  \
	MOVQ b_len+72(FP), CX   \
	LEAQ (DX)(CX*8), CX

// NEXT steps to the next term, whose row of b is so many bytes on.
#define NEXT(BYTES) \
	ADDQ $8, SI     \
	ADDQ $8, R10    \
	ADDQ $BYTES, DX \
	CMPQ DX, CX     \
	JB   term

#define FUSED(A, B, SUM, SPARE) VFMADD231PD B, A, SUM

#define UNFUSED(A, B, SUM, SPARE) \
	VMULPD B, A, SPARE \
	VADDPD SPARE, SUM, SUM

#define ADD_TO_C(OFFSET, SUM) \
	VADDPD  OFFSET(DI), SUM, SUM \
	VMOVUPD SUM, OFFSET(DI)

// With AVX-512 a tile is 6 by 32, in Z0 to Z23. Z24 to Z27 are a row of b.

#define CLEAR512(S0, S1, S2, S3) \
	VPXORQ S0, S0, S0 \
	VPXORQ S1, S1, S1 \
	VPXORQ S2, S2, S2 \
	VPXORQ S3, S3, S3

#define ROW512(ADD, A, S0, S1, S2, S3) \
	VBROADCASTSD A, Z28    \
	ADD(Z28, Z24, S0, Z29) \
	ADD(Z28, Z25, S1, Z29) \
	ADD(Z28, Z26, S2, Z29) \
	ADD(Z28, Z27, S3, Z29)

#define STORE512(S0, S1, S2, S3) \
	ADD_TO_C(0, S0)   \
	ADD_TO_C(64, S1)  \
	ADD_TO_C(128, S2) \
	ADD_TO_C(192, S3) \
	ADDQ R8, DI

#define TILE512(ADD) \
	ARGUMENTS                                    \
	CLEAR512(Z0, Z1, Z2, Z3)                     \
	CLEAR512(Z4, Z5, Z6, Z7)                     \
	CLEAR512(Z8, Z9, Z10, Z11)                   \
	CLEAR512(Z12, Z13, Z14, Z15)                 \
	CLEAR512(Z16, Z17, Z18, Z19)                 \
	CLEAR512(Z20, Z21, Z22, Z23)                 \
term:                                            \
	VMOVUPD (DX), Z24                            \
	VMOVUPD 64(DX), Z25                          \
	VMOVUPD 128(DX), Z26                         \
	VMOVUPD 192(DX), Z27                         \
	PREFETCHT0 2048(DX)                          \
	ROW512(ADD, (SI), Z0, Z1, Z2, Z3)            \
	PREFETCHT0 2112(DX)                          \
	ROW512(ADD, (SI)(R9*1), Z4, Z5, Z6, Z7)      \
	PREFETCHT0 2176(DX)                          \
	ROW512(ADD, (SI)(R9*2), Z8, Z9, Z10, Z11)    \
	PREFETCHT0 2240(DX)                          \
	ROW512(ADD, (R10), Z12, Z13, Z14, Z15)       \
	ROW512(ADD, (R10)(R9*1), Z16, Z17, Z18, Z19) \
	ROW512(ADD, (R10)(R9*2), Z20, Z21, Z22, Z23) \
	NEXT(256)                                    \
	STORE512(Z0, Z1, Z2, Z3)                     \
	STORE512(Z4, Z5, Z6, Z7)                     \
	STORE512(Z8, Z9, Z10, Z11)                   \
	STORE512(Z12, Z13, Z14, Z15)                 \
	STORE512(Z16, Z17, Z18, Z19)                 \
	STORE512(Z20, Z21, Z22, Z23)                 \
	VZEROUPPER                                   \
	RET

// With AVX2 a tile is 6 by 8, in Y0 to Y11. Y12 and Y13 are a row of b.

#define CLEAR256(S0, S1) \
	VPXOR S0, S0, S0 \
	VPXOR S1, S1, S1

#define ROW256(ADD, A, S0, S1) \
	VBROADCASTSD A, Y14    \
	ADD(Y14, Y12, S0, Y15) \
	ADD(Y14, Y13, S1, Y15)

#define STORE256(S0, S1) \
	ADD_TO_C(0, S0)  \
	ADD_TO_C(32, S1) \
	ADDQ R8, DI

#define TILE256(ADD) \
	ARGUMENTS                          \
	CLEAR256(Y0, Y1)                   \
	CLEAR256(Y2, Y3)                   \
	CLEAR256(Y4, Y5)                   \
	CLEAR256(Y6, Y7)                   \
	CLEAR256(Y8, Y9)                   \
	CLEAR256(Y10, Y11)                 \
term:                                  \
	VMOVUPD (DX), Y12                  \
	VMOVUPD 32(DX), Y13                \
	PREFETCHT0 1024(DX)                \
	ROW256(ADD, (SI), Y0, Y1)          \
	ROW256(ADD, (SI)(R9*1), Y2, Y3)    \
	ROW256(ADD, (SI)(R9*2), Y4, Y5)    \
	ROW256(ADD, (R10), Y6, Y7)         \
	ROW256(ADD, (R10)(R9*1), Y8, Y9)   \
	ROW256(ADD, (R10)(R9*2), Y10, Y11) \
	NEXT(64)                           \
	STORE256(Y0, Y1)                   \
	STORE256(Y2, Y3)                   \
	STORE256(Y4, Y5)                   \
	STORE256(Y6, Y7)                   \
	STORE256(Y8, Y9)                   \
	STORE256(Y10, Y11)                 \
	VZEROUPPER                         \
	RET

TEXT ·fusedAVX512(SB), NOSPLIT, $0-88
	TILE512(FUSED)

TEXT ·unfusedAVX512(SB), NOSPLIT, $0-88
	TILE512(UNFUSED)

TEXT ·fusedAVX2(SB), NOSPLIT, $0-88
	TILE256(FUSED)

TEXT ·unfusedAVX2(SB), NOSPLIT, $0-88
	TILE256(UNFUSED)
