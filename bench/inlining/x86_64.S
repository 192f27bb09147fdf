/* SPDX-License-Identifier: GPL-2.0-only */
/* The stack switch, the thunks that a mitigated build goes through, and the thrash. */
#include "arch.h"

.macro FUNCTION name
	.balign 64
	.globl \name
\name:
.endm

/* Leave a return prediction that leads nowhere, and continue with its address on the stack. */
.macro TRAP_SPECULATION
	call 2f
1:	pause
	lfence
	jmp 1b
2:
.endm

	.text
/* The saved stack pointer is the first member of a task. Returns %rdi, on the stack of %rsi. */
FUNCTION __switch_to_asm
.irp reg, rbx, rbp, r12, r13, r14, r15
	push %\reg
.endr
	mov %rsp, (%rdi)
	mov (%rsi), %rsp
.irp reg, r15, r14, r13, r12, rbp, rbx
	pop %\reg
.endr
	mov %rdi, %rax
#ifdef RETURN_THUNKS
	jmp __x86_return_thunk
#else
	ret
#endif

FUNCTION ret_from_fork
	mov %rax, %rdi
	call *%rbx
	ud2

/* The dearest kind: every return is mispredicted, as under safe RET. */
FUNCTION __x86_return_thunk
	TRAP_SPECULATION
	lea 8(%rsp), %rsp
	ret

.irp reg, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
FUNCTION __x86_indirect_thunk_\reg
	TRAP_SPECULATION
	mov %\reg, (%rsp)
	ret
.endr

	.section .rodata
	.globl thrash_return, thrash_end
FUNCTION thrash_block
.rept THRASH_BLOCK_BRANCHES - 1
	jmp 1f
	.fill 5, 1, 0xcc
1:
.endr
	lea 1f(%rip), %rax
	jmp *%rax
1:
thrash_return:
	ret
thrash_end:

	.section .note.GNU-stack, "", %progbits
