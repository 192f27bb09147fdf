/* SPDX-License-Identifier: GPL-2.0-only */
/* These assertions are checked, though the kernel has no DEBUG_VM. */
#ifndef _TREE_LINUX_MMDEBUG_H
#define _TREE_LINUX_MMDEBUG_H

#include_next <linux/mmdebug.h>

#undef VM_WARN_ON
#undef VM_WARN_ON_ONCE
#define VM_WARN_ON(cond)      ((void)WARN_ON_ONCE(cond))
#define VM_WARN_ON_ONCE(cond) ((void)WARN_ON_ONCE(cond))

#endif /* _TREE_LINUX_MMDEBUG_H */
