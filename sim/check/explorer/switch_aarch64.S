/* SPDX-License-Identifier: GPL-2.0-only */
/* The stack switches of frame.h. */
#ifdef __aarch64__
#include <call.h>

/* Both kinds of frame have the callee-saved registers at the same place. */
.macro SAVED op
	\op x19, x20, [sp, #32]
	\op x21, x22, [sp, #48]
	\op x23, x24, [sp, #64]
	\op x25, x26, [sp, #80]
	\op x27, x28, [sp, #96]
	\op x29, x30, [sp, #112]
.endm

/* Checked code uses no vector registers, but the explorer does. */
.macro SAVED_VECTORS op
	\op d8, d9, [sp, #0]
	\op d10, d11, [sp, #16]
	\op d12, d13, [sp, #128]
	\op d14, d15, [sp, #144]
.endm

	.text
	.globl check_call, check_run, check_leave
check_call:
	stp x0, x1, [sp, #-128]!
	stp x2, x3, [sp, #16]
	SAVED stp
	mov x0, sp
	/* A call from the explorer's own stack stays there. */
	adrp x9, check_host_sp
	ldr x9, [x9, :lo12:check_host_sp]
	cbz x9, .Ldispatch
	mov sp, x9
.Ldispatch:
	mov x19, x0
	bl check_dispatch
	mov sp, x19
	SAVED ldp
	add sp, sp, #128
	/* What the explorer left in these could end up in a frame, and split equal states. */
.irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18
	mov x\n, xzr
.endr
	ret

check_run:
	sub sp, sp, #160
	SAVED stp
	SAVED_VECTORS stp
	mov x10, sp
	adrp x9, check_host_sp
	str x10, [x9, :lo12:check_host_sp]
	b .Ldispatch

check_leave:
	adrp x9, check_host_sp
	ldr x10, [x9, :lo12:check_host_sp]
	str xzr, [x9, :lo12:check_host_sp]
	mov sp, x10
	SAVED ldp
	SAVED_VECTORS ldp
	add sp, sp, #160
	ret

/* The address is in x0, the size in x1 and the call in x2. */
.Lplain_access:
	orr x2, x2, x1, lsl #CALL_SIZE_SHIFT
	mov x1, x0
	mov x0, x2
	mov x2, xzr
	mov x3, xzr
	b check_call

.macro PLAIN_HOOK name, call, size
	.globl \name
\name:
	mov x1, #\size
	mov x2, #\call
	b .Lplain_access
.endm

.macro RANGE_HOOK name, call
	.globl \name
\name:
	mov x2, #\call
	b .Lplain_access
.endm

#include "tsan_hooks.inc"
#endif
