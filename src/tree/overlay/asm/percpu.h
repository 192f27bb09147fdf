/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_ASM_PERCPU_H
#define _TREE_ASM_PERCPU_H

#include_next <asm/percpu.h>

#include <primitives.h>

#undef per_cpu_offset
#undef __my_cpu_offset
#undef arch_raw_cpu_ptr
#undef this_cpu_ptr
#define per_cpu_offset(cpu)   layer_percpu_offset(cpu)
#define __my_cpu_offset	      layer_this_percpu_offset()
#define arch_raw_cpu_ptr(ptr) SHIFT_PERCPU_PTR(ptr, __my_cpu_offset)
#define this_cpu_ptr(ptr)                                                 \
	({                                                                \
		tree_debug_check("PINNED-PERCPU", tree_cannot_migrate()); \
		raw_cpu_ptr(ptr);                                         \
	})

/* src/tree/sections.ld gathers these into the template that each CPU gets a copy of. */
#undef DECLARE_PER_CPU_SECTION
#undef DEFINE_PER_CPU_SECTION
#define DECLARE_PER_CPU_SECTION(type, name, sec) extern typeof(type) name
#define DEFINE_PER_CPU_SECTION(type, name, sec) \
	__attribute__((section(".tree_percpu." #name))) typeof(type) name

#include "../percpu_ops.h"

#endif /* _TREE_ASM_PERCPU_H */
