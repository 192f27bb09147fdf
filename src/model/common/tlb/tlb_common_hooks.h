/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the environment calls the TLB code, before and after the series. */
#ifndef _TLB_COMMON_HOOKS_H
#define _TLB_COMMON_HOOKS_H

#include <asm/tlbflush.h>

void tlb_boot(void);
void initialize_tlbstate_and_flush(void);
void init_new_context(struct mm_struct *mm);
void destroy_context(struct mm_struct *mm);
void smpcfd_free_csds(unsigned int cpu);

#define tlb_hook_boot()		   tlb_boot()
#define tlb_hook_prepare_cpu(cpu)  ((void)0) /* csds are allocated when first used */
#define tlb_hook_cpu_starting(cpu) initialize_tlbstate_and_flush()
#define tlb_hook_mm_init(mm)	   init_new_context(mm)
#define tlb_hook_mm_free(mm)	   destroy_context(mm)
#define tlb_hook_switch_mm(next)   switch_mm_irqs_off(NULL, next, NULL)
#define tlb_hook_enter_lazy()	   enter_lazy_tlb(NULL, NULL)

#endif /* _TLB_COMMON_HOOKS_H */
