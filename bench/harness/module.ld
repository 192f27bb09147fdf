/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Joins an arm's objects into one. Every copy's data starts a page, so that copies differ
 * only in where their code lies. Each has per-CPU variables of its own.
 */
SECTIONS {
	.text 0 : { *(.text.unlikely .text.unlikely.*) *(.text .text.* .*.text) }
	.data 0 : ALIGN(4096) {
		module_data_start = .;
		__start_env_percpu = .;
		*(.data..percpu..hot*) *(env_percpu .data..percpu*)
		__stop_env_percpu = .;
		*(.data .data.* .*.data)
		module_data_end = .;
	}
	.bss 0 : ALIGN(4096) {
		module_bss_start = .;
		*(.bss .bss.* COMMON)
		module_bss_end = .;
	}
	.tbss 0 : ALIGN(64) { *(.tbss .tbss.*) }
	/* For a kernel's own linker and tools. */
	/DISCARD/ : { *(.discard .discard.* .export_symbol .modinfo) }
}
