/* SPDX-License-Identifier: GPL-2.0-only */
/* The TSC's deadline register is the model's comparator. */
#ifndef _TREE_ASM_CLOCK_INLINED_H
#define _TREE_ASM_CLOCK_INLINED_H

#include <timer_tree.h>

#define arch_inlined_clockevent_set_next_coupled tree_write_comparator

#endif /* _TREE_ASM_CLOCK_INLINED_H */
