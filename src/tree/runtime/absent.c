// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the scheduler core reaches of the rest of Linux. An adapter that compiles
 * the real thing replaces what is weak. Whatever is missing here ends a search
 * as incomplete, by name.
 */
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include <asm/mmu_context.h>
#include <asm/tlbflush.h>

#include "runtime.h"

/* For smp.c. */
__weak int oops_in_progress;
__weak bool early_boot_irqs_disabled;

void warn_slowpath_fmt(const char *file, const int line, unsigned int taint, const char *fmt, ...)
{
	const char *text = fmt ?: "WARN_ON()";
	va_list args;

	/* printk's formats are not libc's, so only a stringified condition is filled in. */
	va_start(args, fmt);
	if (text[0] == '%' && text[1] == 's' && !text[2])
		text = va_arg(args, const char *);
	va_end(args);
	env_violation("WARN", "%s:%d: %s", file, line, text);
}

void kfree(const void *object)
{
	layer_free(object);
}

void free_percpu(void __percpu *object)
{
	layer_free_percpu(object, 0);
}

void rcu_note_context_switch(bool preempt)
{
}

/* Time stands still. */
__weak int timekeeping_suspended = 1;

__weak u64 sched_clock_cpu(int cpu)
{
	return 0;
}

__weak void switch_mm_irqs_off(struct mm_struct *prev, struct mm_struct *next,
			       struct task_struct *task)
{
}

#if HAVE_enter_lazy_tlb
/* The inline one does nothing on a CPU that has init_mm loaded. */
__weak DEFINE_PER_CPU(struct tlb_state, cpu_tlbstate) = { .loaded_mm = &init_mm };
#else
__weak void enter_lazy_tlb(struct mm_struct *mm, struct task_struct *task)
{
}
#endif

/* All CPUs are alike, and run at full speed. */
DEFINE_PER_CPU(unsigned long, arch_freq_scale) = SCHED_CAPACITY_SCALE;

unsigned long arch_scale_cpu_capacity(int cpu)
{
	return SCHED_CAPACITY_SCALE;
}

bool static_key_initialized = true;

/* No counter is open. */
DEFINE_STATIC_KEY_FALSE(perf_sched_events);
struct static_key perf_swevent_enabled[PERF_COUNT_SW_MAX];

#if HAVE_local_interrupt_disable_state
DEFINE_PER_CPU(unsigned long, local_interrupt_disable_state);
#endif
