/* SPDX-License-Identifier: GPL-2.0-only */
/* The adapter says what the CPU has, so no code is patched. */
#ifndef _TREE_ASM_CPUFEATURE_H
#define _TREE_ASM_CPUFEATURE_H

#include_next <asm/cpufeature.h>

bool tree_cpu_has(unsigned int feature);

#undef cpu_has
#undef this_cpu_has
#undef static_cpu_has
#undef _static_cpu_has
#undef cpu_feature_enabled
#define cpu_has(c, feature)	     tree_cpu_has(feature)
#define this_cpu_has(feature)	     tree_cpu_has(feature)
#define static_cpu_has(feature)	     tree_cpu_has(feature)
#define _static_cpu_has(feature)     tree_cpu_has(feature)
#define cpu_feature_enabled(feature) tree_cpu_has(feature)

#endif /* _TREE_ASM_CPUFEATURE_H */
