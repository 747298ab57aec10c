#include "textflag.h"

// func findEnds(s string, first, last byte, gap int) int
// It uses only SSE2, which every amd64 has.
TEXT ·findEnds(SB), NOSPLIT, $0-40
	MOVQ    s_base+0(FP), SI
	MOVQ    s_len+8(FP), CX
	MOVQ    gap+24(FP), DI
	MOVBLZX first+16(FP), AX
	IMULL   $0x01010101, AX
	MOVQ    AX, X0
	PSHUFD  $0, X0, X0
	MOVBLZX last+17(FP), AX
	IMULL   $0x01010101, AX
	MOVQ    AX, X1
	PSHUFD  $0, X1, X1
	SUBQ    DI, CX
	SUBQ    $16, CX // the last place at which both loads are inside s
	ADDQ    SI, DI
	XORQ    AX, AX
	CMPQ    AX, CX
	JGT     done

loop:
	MOVOU    (SI)(AX*1), X2
	MOVOU    (DI)(AX*1), X3
	PCMPEQB  X0, X2
	PCMPEQB  X1, X3
	PAND     X3, X2
	PMOVMSKB X2, DX
	TESTL    DX, DX
	JNZ      found
	ADDQ     $16, AX
	CMPQ     AX, CX
	JLE      loop
	JMP      done

found:
	BSFL DX, DX
	ADDQ DX, AX

done:
	MOVQ AX, ret+32(FP)
	RET
