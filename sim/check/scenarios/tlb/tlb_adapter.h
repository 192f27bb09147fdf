/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the TLB scenarios need besides adapter.h. own/ serves it with src/tlb, and
 * tree/ with a Linux tree. Both run on model/mmu, and are called by model/mm.
 */
#ifndef _CHECK_TLB_TLB_ADAPTER_H
#define _CHECK_TLB_TLB_ADAPTER_H

#include <mm_model.h>
#include <scenario.h>

struct tlb_start;

/* The setup: the machine, then the entered CPU before its history, and an mm that no CPU has yet. */
void tlb_adapter_boot(const struct tlb_start *start);
void tlb_adapter_prepare_cpu(const struct tlb_start *start);
void tlb_adapter_prepare_mm(const struct tlb_start *start, struct mm_struct *mm);

/* mmget(), for good. */
void tlb_adapter_hold(struct mm_struct *mm);

/* Deep idle. */
void tlb_adapter_leave_mm(void);

/* The host preempts this vCPU, and resumes it. */
void tlb_adapter_preempt_vcpu(void);

/* Questions. */

/* The mm of @task as model/mm knows it, or NULL. */
struct mm_struct *tlb_adapter_mm(const struct task_struct *task);

/* The most pages that are flushed one by one. */
unsigned long tlb_adapter_ceiling(void);

/* The ASID slots of a CPU. */
unsigned int tlb_adapter_nr_slots(void);

/* Linux 6.12's window: @cpu, in mid-switch, has left the mask of the mm that CR3 still names. */
bool tlb_adapter_is_leaving(unsigned int cpu);

/* For struct check_subsystem. */
void tlb_adapter_check_at_rest(void);
extern const char tlb_adapter_model[];
bool tlb_adapter_can_reach(const char *cover);

/*
 * Rules that read the fields of one design, and so fail sooner. An adapter's rules/
 * defines them, and is left out if it does not compile.
 */
struct tlb_rules {
	void (*start)(void);
	void (*each_step)(void);
	void (*at_rest)(void);
	u64 (*outcome)(void);
};

extern const struct tlb_rules tlb_rules __attribute__((weak));

#endif /* _CHECK_TLB_TLB_ADAPTER_H */
