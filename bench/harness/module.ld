/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Joins an arm's objects into one. Every copy's data starts a page, so that copies differ
 * only in where their code lies. Each has per-CPU variables of its own.
 */
SECTIONS {
	.text 0 : { *(.text.unlikely .text.unlikely.*) *(.text .text.*) }
	.data 0 : ALIGN(4096) {
		__start_env_percpu = .;
		*(env_percpu)
		__stop_env_percpu = .;
		*(.data .data.*)
	}
	.bss 0 : ALIGN(4096) { *(.bss .bss.* COMMON) }
	.tbss 0 : ALIGN(64) { *(.tbss .tbss.*) }
}
