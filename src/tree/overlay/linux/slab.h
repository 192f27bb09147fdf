/* SPDX-License-Identifier: GPL-2.0-only */
/* All memory comes zeroed, from the explorer's heap. */
#ifndef _TREE_LINUX_SLAB_H
#define _TREE_LINUX_SLAB_H

#include_next <linux/slab.h>

#undef kmalloc
#undef kzalloc
#undef kmalloc_node
#undef kzalloc_node
#define kmalloc(size, flags)		layer_alloc(size, "kmalloc")
#define kzalloc(size, flags)		kmalloc(size, flags)
#define kmalloc_node(size, flags, node) kmalloc(size, flags)
#define kzalloc_node(size, flags, node) kmalloc(size, flags)

#endif /* _TREE_LINUX_SLAB_H */
