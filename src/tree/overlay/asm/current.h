/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_ASM_CURRENT_H
#define _TREE_ASM_CURRENT_H

#include_next <asm/current.h>

#include <primitives.h>

#define get_current() layer_current()

#endif /* _TREE_ASM_CURRENT_H */
