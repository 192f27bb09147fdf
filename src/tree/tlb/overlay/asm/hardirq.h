/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_ASM_HARDIRQ_H
#define _TREE_ASM_HARDIRQ_H

#include_next <asm/hardirq.h>

/* A count of interrupts would only tell equal states apart. */
#undef inc_irq_stat
#define inc_irq_stat(member) ((void)0)

#endif /* _TREE_ASM_HARDIRQ_H */
