/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_ASM_IRQFLAGS_H
#define _TREE_ASM_IRQFLAGS_H

#include_next <asm/irqflags.h>

#include <primitives.h>

#define arch_local_save_flags()	 (layer_irqs_disabled() ? 0UL : X86_EFLAGS_IF)
#define arch_irqs_disabled()	 layer_irqs_disabled()
#define arch_local_irq_disable() layer_set_irqs_disabled(true)
#define arch_local_irq_enable()	 layer_set_irqs_disabled(false)
#define arch_local_irq_save()                                    \
	({                                                       \
		unsigned long __saved = arch_local_save_flags(); \
		arch_local_irq_disable();                        \
		__saved;                                         \
	})
/* As on x86, it never turns them off. */
#define arch_local_irq_restore(flags) ((flags)&X86_EFLAGS_IF ? arch_local_irq_enable() : (void)0)

#endif /* _TREE_ASM_IRQFLAGS_H */
