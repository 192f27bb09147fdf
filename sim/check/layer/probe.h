/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * `schedlab check` puts a probe before each changed statement of its copy of the
 * sources, to learn whether a search ran it.
 *
 * A probe sets a flag outside the state. It is assembly, so that it is no access
 * for the sanitizer to report, and the optimiser can neither move it out of its
 * branch nor take it for a store to the checked code's data.
 */
#ifndef _CHECK_LAYER_PROBE_H
#define _CHECK_LAYER_PROBE_H

#ifndef __ASSEMBLER__
/* Each copy that the compiler makes of a probe has one, in the section check_probes. */
struct check_probe {
	unsigned int number;
	unsigned int ran;
};
#endif

#ifdef __aarch64__
#define __PROBE_SET	 "adrp x16, 1b + 4; mov w17, 1; strb w17, [x16, :lo12:1b + 4]"
#define __PROBE_CLOBBERS "x16", "x17"
#else
#define __PROBE_SET "movb $1, 1b + 4(%%rip)"
#define __PROBE_CLOBBERS
#endif

#define CHECK_PROBE(number)                                                     \
	({                                                                      \
		__asm__ volatile __inline(".pushsection check_probes, \"aw\"\n" \
					  ".balign 4\n"                         \
					  "1: .long " #number ", 0\n"           \
					  ".popsection\n" __PROBE_SET           \
					  :                                     \
					  :                                     \
					  : __PROBE_CLOBBERS);                  \
	})

#endif /* _CHECK_LAYER_PROBE_H */
