/* SPDX-License-Identifier: GPL-2.0-only */
/* Padding would only make states larger. */
#ifndef _TREE_ASM_CACHE_H
#define _TREE_ASM_CACHE_H

#include_next <asm/cache.h>

#undef L1_CACHE_SHIFT
#undef INTERNODE_CACHE_SHIFT
#define L1_CACHE_SHIFT	      3
#define INTERNODE_CACHE_SHIFT L1_CACHE_SHIFT

#endif /* _TREE_ASM_CACHE_H */
