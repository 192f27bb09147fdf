/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_ASM_SMP_H
#define _TREE_ASM_SMP_H

#include_next <asm/smp.h>

#undef raw_smp_processor_id
#undef __smp_processor_id
#define raw_smp_processor_id() ((int)layer_cpu())
#define __smp_processor_id()                                              \
	({                                                                \
		tree_debug_check("PINNED-PERCPU", tree_cannot_migrate()); \
		raw_smp_processor_id();                                   \
	})

#endif /* _TREE_ASM_SMP_H */
