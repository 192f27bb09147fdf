/* SPDX-License-Identifier: GPL-2.0-only */
/* The stack switches of frame.h. */
#ifdef __x86_64__
#include <call.h>

.macro PUSH_SAVED
.irp reg, rbx, rbp, r12, r13, r14, r15
	push %\reg
.endr
.endm

.macro POP_SAVED
.irp reg, r15, r14, r13, r12, rbp, rbx
	pop %\reg
.endr
.endm

	.text
	.globl check_call, check_run, check_leave
check_call:
	PUSH_SAVED
.irp reg, rcx, rdx, rsi, rdi
	push %\reg
.endr
	mov %rsp, %rdi
	/* A call from the explorer's own stack stays there. */
	mov check_host_sp(%rip), %rax
	test %rax, %rax
	cmovnz %rax, %rsp
.Ldispatch:
	mov %rdi, %rbx
	and $-16, %rsp
	call check_dispatch
	lea 32(%rbx), %rsp
	POP_SAVED
	/* What the explorer left in these could end up in a frame, and split equal states. */
.irp reg, ecx, edx, esi, edi, r8d, r9d, r10d, r11d
	xor %\reg, %\reg
.endr
	ret

check_run:
	PUSH_SAVED
	mov %rsp, check_host_sp(%rip)
	jmp .Ldispatch

check_leave:
	mov check_host_sp(%rip), %rsp
	movq $0, check_host_sp(%rip)
	POP_SAVED
	ret

.Lplain_access:
	xor %edx, %edx
	xor %ecx, %ecx
	jmp check_call

.macro PLAIN_HOOK name, call, size
	.globl \name
\name:
	mov %rdi, %rsi
	mov $(\call | (\size << CALL_SIZE_SHIFT)), %edi
	jmp .Lplain_access
.endm

.macro RANGE_HOOK name, call
	.globl \name
\name:
	xchg %rdi, %rsi
	shl $(CALL_SIZE_SHIFT), %rdi
	or $(\call), %rdi
	jmp .Lplain_access
.endm

#include "tsan_hooks.inc"
#endif
