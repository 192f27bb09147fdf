/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory comes from the explorer's heap, poisoned unless the caller asks for zeroes. */
#ifndef _TREE_LINUX_SLAB_H
#define _TREE_LINUX_SLAB_H

#include_next <linux/slab.h>

static inline void *tree_kmalloc(size_t size, gfp_t flags)
{
	void *memory = layer_alloc(size, "kmalloc");

	return flags & __GFP_ZERO ? memory : layer_poison(memory, size);
}

#undef kmalloc
#undef kzalloc
#undef kmalloc_node
#undef kzalloc_node
#define kmalloc(size, flags)		tree_kmalloc(size, flags)
#define kzalloc(size, flags)		kmalloc(size, (flags) | __GFP_ZERO)
#define kmalloc_node(size, flags, node) kmalloc(size, flags)
#define kzalloc_node(size, flags, node) kzalloc(size, flags)

#endif /* _TREE_LINUX_SLAB_H */
