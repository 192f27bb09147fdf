/* SPDX-License-Identifier: GPL-2.0-only */
/* What a tree's code needs besides state.ld. */
SECTIONS
{
	/* Apart, for the scan for instructions that the explorer cannot follow. */
	.tree_text : { *.tree.state.o(.text .text.*) }
}
INSERT AFTER .text;

SECTIONS
{
	env_percpu : ALIGN(64) {
		__start_env_percpu = .;
		*(.tree_percpu.* env_percpu)
		__stop_env_percpu = .;
	}
}
INSERT BEFORE .data;

SECTIONS
{
	.check_unmodelled (NOLOAD) : ALIGN(4096) {
		check_unmodelled_start = .;
		*(.check_unmodelled.*)
		check_unmodelled_end = .;
	}
}
INSERT AFTER .bss;
