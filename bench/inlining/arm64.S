/* SPDX-License-Identifier: GPL-2.0-only */
/* The stack switch and the thrash. */
#include "arch.h"

.macro FUNCTION name
	.balign 64
	.globl \name
\name:
.endm

/* The model is compiled without vector registers, as a kernel is. */
.macro FRAME op
	\op x19, x20, [sp, #0]
	\op x21, x22, [sp, #16]
	\op x23, x24, [sp, #32]
	\op x25, x26, [sp, #48]
	\op x27, x28, [sp, #64]
	\op x29, x30, [sp, #80]
.endm

	.text
/* The saved stack pointer is the first member of a task. Returns x0, on the stack of x1. */
FUNCTION __switch_to_asm
	sub sp, sp, #(FRAME_WORDS * 8)
	FRAME stp
	mov x9, sp
	str x9, [x0]
	ldr x9, [x1]
	mov sp, x9
	FRAME ldp
	add sp, sp, #(FRAME_WORDS * 8)
	ret

FUNCTION ret_from_fork
	blr x19
	brk #0

	.section .rodata
	.globl thrash_return, thrash_end
FUNCTION thrash_block
.rept THRASH_BLOCK_BRANCHES - 1
	b 1f
	brk #0
1:
.endr
	adr x9, 1f
	br x9
1:
thrash_return:
	ret
thrash_end:

	.section .note.GNU-stack, "", %progbits
