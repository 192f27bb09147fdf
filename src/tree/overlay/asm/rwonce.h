/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_ASM_RWONCE_H
#define _TREE_ASM_RWONCE_H

#include <asm-generic/rwonce.h>

#include <primitives.h>

#undef __READ_ONCE
#undef __WRITE_ONCE
#define __READ_ONCE(x)	     tree_load(&(x), __ATOMIC_RELAXED)
#define __WRITE_ONCE(x, val) tree_store(&(x), val, __ATOMIC_RELAXED)

#endif /* _TREE_ASM_RWONCE_H */
