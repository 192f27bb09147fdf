/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Everything that checked code can write, in one piece: the statics of the
 * objects named *.state.o, then the arena and the stacks. Catching the statics
 * here means that a patch can add one without telling anybody.
 */
SECTIONS
{
	/* What gcc and clang record about each checked index. Nothing writes to it. */
	.check_indexes : { *(.data..Lubsan_* .data..L__unnamed_*) }

	.check_state : ALIGN(64) {
		check_state_start = .;
		*.state.o(.data .data.* .bss .bss.* COMMON)
		*(.check_memory)
	}
}
INSERT AFTER .data;
