/* SPDX-License-Identifier: GPL-2.0-only */
/* A module without a TLB. This is also the list of where the environment calls it. */
#ifndef _ENV_ABSENT_TLB_HOOKS_H
#define _ENV_ABSENT_TLB_HOOKS_H

#define tlb_hook_boot()		   ((void)0)
#define tlb_hook_prepare_cpu(cpu)  ((void)0) /* once, at boot */
#define tlb_hook_cpu_starting(cpu) ((void)0)
#define tlb_hook_cpu_dying(cpu)	   ((void)0)
#define tlb_hook_mm_init(mm)	   ((void)0)
#define tlb_hook_mm_free(mm)	   ((void)0)
#define tlb_hook_switch_mm(next)   ((void)0) /* interrupts off */
#define tlb_hook_enter_lazy()	   ((void)0)

#endif /* _ENV_ABSENT_TLB_HOOKS_H */
