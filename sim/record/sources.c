// SPDX-License-Identifier: GPL-2.0-only
#include "sources.h"

#define NO_TIMERS "timers are not replayed"

const struct source record_sources[] = {
	{ "sched_switch", .system = "sched" },
	{ "sched_waking", .system = "sched" },
	{ "sched_wakeup", .system = "sched" },
	{ "sched_wakeup_new", .system = "sched" },
	{ "sched_migrate_task", .system = "sched" },
	{ "sched_process_fork", .system = "sched" },
	{ "sched_process_exec", .system = "sched",
	  .without = "a task keeps its mm across an exec" },
	{ "sched_process_exit", .system = "sched" },
	{ "task_newtask", .system = "task",
	  .without = "only the TGID column tells threads from processes" },
	{ "set_affinity", .function = "sched_setaffinity",
	  .arguments = "pid=$arg1:s32 mask=+0($arg2):x64", .ends_in_mask = true,
	  .without = "every task is taken to be allowed on all CPUs" },

	{ "hrtimer_start", .system = "timer", .without = NO_TIMERS },
	{ "hrtimer_cancel", .system = "timer", .without = NO_TIMERS },
	{ "hrtimer_expire_entry", .system = "timer", .without = NO_TIMERS },
	{ "hrtimer_expire_exit", .system = "timer" },
	/* Linux 6.12 has neither of these, and its replay needs neither. */
	{ "hrtimer_setup", .system = "timer" },
	{ "hrtimer_start_expired", .system = "timer" },
/* It tells how late an interrupt is. A probe can fetch a time only from a whole register. */
#ifdef __LP64__
	{ "hrtimer_rearm", .system = "timer", .function = "tick_program_event",
	  .arguments = "next_event=$arg1:s64" },
#else
	{ "hrtimer_rearm", .system = "timer" },
#endif
	/* Only x86 has tracepoints for these two. */
	{ "local_timer_entry", .system = "irq_vectors", .function = "hrtimer_interrupt",
	  .without = "timer interrupts are inferred from the expiries" },
	{ "local_timer_exit", .system = "irq_vectors", .function = "hrtimer_interrupt",
	  .at_return = true },
	{ "softirq_entry", .system = "irq" },

#if defined(__x86_64__) || defined(__i386__)
	/* tlb_flush names no mm or range, and does not say whether page tables were freed. */
	{ "flush_mm", .function = "flush_tlb_mm_range",
	  .arguments = "mm=$arg1 start=$arg2 end=$arg3 shift=$arg4:u32 freed_tables=$arg5:u8",
	  .without = "flushes are inferred from tlb_flush and the IPIs" },
	{ "flush_batch", .function = "arch_tlbbatch_flush", .arguments = "cpus=+0($arg1):x64",
	  .ends_in_mask = true, .without = "the flushes of reclaim and migration are missed" },
	{ "tlb_flush", .system = "tlb" },
#endif

	/* What the kernel made of all that, to hold the replay against. */
	{ "ce_program", .function = "clockevents_program_event",
	  .without = "the kernel's own device writes are not counted" },
	{ "rseq_update", .system = "rseq",
	  .without = "the kernel's own concurrency IDs are not seen" },
	{ "sched_mm_cid_mode", .system = "sched" },
	{ "ipi_send_cpu", .system = "ipi" },
	{ "ipi_send_cpumask", .system = "ipi" },
	{ "csd_queue_cpu", .system = "csd" },
};

const size_t nr_record_sources = sizeof(record_sources) / sizeof(*record_sources);
_Static_assert(sizeof(record_sources) <= MAX_SOURCES * sizeof(*record_sources), "too many sources");
