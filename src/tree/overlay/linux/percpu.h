/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_LINUX_PERCPU_H
#define _TREE_LINUX_PERCPU_H

#include_next <linux/percpu.h>

#undef alloc_percpu
#undef alloc_percpu_noprof
#define alloc_percpu(type)  ((typeof(type) *)layer_alloc_percpu(sizeof(type), #type))
#define alloc_percpu_noprof alloc_percpu

#endif /* _TREE_LINUX_PERCPU_H */
