/* SPDX-License-Identifier: GPL-2.0-only */
/* A kernel patches these at boot. Here the assembler makes the same choice. */
#ifndef _TREE_NATIVE_ASM_ALTERNATIVE_H
#define _TREE_NATIVE_ASM_ALTERNATIVE_H

#include_next <asm/alternative.h>

#include <asm/cpufeatures.h>

#define __native_is(feature, flags) \
	"((" __stringify(flags) ") & 0xffff) == " __stringify(feature) " || "
#define __native_has(flags)	"(" NATIVE_FEATURES(__native_is, flags) "0)"
#define __native_negated(flags) "(((" __stringify(flags) ") >> 16) & 1)"

#undef ALTERNATIVE
#define ALTERNATIVE(old, new, flags)                                                         \
	"\n.if " __native_has(flags) " != " __native_negated(flags) "\n" new "\n.else\n" old \
									     "\n.endif\n"

#endif /* _TREE_NATIVE_ASM_ALTERNATIVE_H */
