/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_LINUX_KERNEL_H
#define _TREE_LINUX_KERNEL_H

#include_next <linux/kernel.h>

#undef might_sleep
#define might_sleep() tree_debug_check("SLEEP-IN-ATOMIC", tree_may_sleep())

#endif /* _TREE_LINUX_KERNEL_H */
