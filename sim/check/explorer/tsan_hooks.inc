/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What -fsanitize=thread calls before each plain access. The architecture
 * defines the macros. The atomic hooks are left out, so that a C11 atomic in
 * checked code fails to link.
 */
.irp size, 1, 2, 4, 8, 16
	PLAIN_HOOK __tsan_read\size, CALL_PLAIN_READ, \size
	PLAIN_HOOK __tsan_write\size, CALL_PLAIN_WRITE, \size
	PLAIN_HOOK __tsan_unaligned_read\size, CALL_PLAIN_READ, \size
	PLAIN_HOOK __tsan_unaligned_write\size, CALL_PLAIN_WRITE, \size
.endr
	RANGE_HOOK __tsan_read_range, CALL_PLAIN_READ
	RANGE_HOOK __tsan_write_range, CALL_PLAIN_WRITE

	.globl __tsan_init, __tsan_func_entry, __tsan_func_exit
__tsan_init:
__tsan_func_entry:
__tsan_func_exit:
	ret

	.section .note.GNU-stack, "", %progbits
