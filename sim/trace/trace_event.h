/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One record of a kernel trace, whatever format it came from.
 *
 * Strings and CPU sets point into the reader and last until its next call.
 * Strings are never NULL. They hold the traced system's bytes, which need not
 * be UTF-8. Every CPU number is below TRACE_MAX_CPUS and every task id is in
 * 0..TRACE_MAX_TID; id 0 is the idle task of the event's CPU.
 */
#ifndef SCHEDLAB_TRACE_EVENT_H
#define SCHEDLAB_TRACE_EVENT_H

#include <stdbool.h>
#include <stdint.h>

#define TRACE_MAX_CPUS 4096
#define TRACE_MAX_TID  4194304 /* Linux's PID_MAX_LIMIT */

/* A CPU's time steps back by this much only where another recording begins. */
#define TRACE_REWIND_NS 1000000

/* In a signed field that says so: the trace does not give this value. */
#define TRACE_UNKNOWN (-1)

/* Beside each type is its member of the union in struct trace_event. */
enum trace_event_type {
	TRACE_LOSS, /* loss */
	TRACE_SCHED_SWITCH, /* sched_switch */
	TRACE_SCHED_WAKING, /* wakeup */
	TRACE_SCHED_WAKEUP, /* wakeup */
	TRACE_SCHED_WAKEUP_NEW, /* wakeup */
	TRACE_SCHED_MIGRATE_TASK, /* migrate */
	TRACE_SCHED_PROCESS_FORK, /* fork */
	TRACE_SCHED_PROCESS_EXEC, /* exec */
	TRACE_SCHED_PROCESS_EXIT, /* exit */
	TRACE_TASK_NEWTASK, /* newtask */
	TRACE_RSEQ_UPDATE, /* rseq */
	TRACE_HRTIMER_SETUP, /* hrtimer */
	TRACE_HRTIMER_START, /* hrtimer */
	TRACE_HRTIMER_START_EXPIRED, /* hrtimer */
	TRACE_HRTIMER_CANCEL, /* hrtimer */
	TRACE_HRTIMER_EXPIRE_ENTRY, /* hrtimer */
	TRACE_HRTIMER_EXPIRE_EXIT, /* hrtimer */
	TRACE_HRTIMER_REARM, /* rearm */
	TRACE_LOCAL_TIMER_ENTRY, /* none */
	TRACE_LOCAL_TIMER_EXIT, /* none */
	TRACE_SOFTIRQ_ENTRY, /* none */
	TRACE_TLB_FLUSH, /* tlb_flush */
	TRACE_FLUSH_CALL, /* flush_call */
	TRACE_IPI_SEND_CPU, /* ipi */
	TRACE_IPI_SEND_CPUMASK, /* ipi */
	TRACE_CSD_QUEUE_CPU, /* csd */
	TRACE_CSD_FUNCTION_ENTRY, /* csd */
	TRACE_CSD_FUNCTION_EXIT, /* csd */
	TRACE_AFFINITY, /* affinity */
};

/* The state of the CPU at the event. All zero unless @present. */
struct trace_flags {
	bool present;
	bool irqs_off;
	bool need_resched; /* TIF_NEED_RESCHED, or its copy in the preempt count */
	bool need_resched_lazy; /* TIF_NEED_RESCHED_LAZY */
	bool hardirq;
	bool softirq; /* serving one, perhaps under a hard interrupt */
	bool nmi;
	uint8_t preempt_depth;
};

/* CPU n is bit n % 64 of words[n / 64]. The last word is nonzero; an empty set has none. */
struct trace_cpuset {
	const uint64_t *words;
	unsigned int nr_words;
};

struct trace_task {
	const char *comm;
	int32_t tid;
};

/*
 * Events of this CPU are missing before this point. A marker has no time or
 * task of its own: it has the time of the event before it (or 0), and tid 0.
 */
struct trace_loss {
	int64_t count; /* or TRACE_UNKNOWN */
	bool overwritten; /* what survives of this CPU's buffer begins here */
};

enum trace_task_state {
	TRACE_TASK_RUNNABLE, /* R */
	TRACE_TASK_PREEMPTED, /* R+ */
	TRACE_TASK_BLOCKED, /* S, D, I, T, t, P and joined forms */
	TRACE_TASK_DEAD, /* X, Z, x */
};

/* Priorities are the kernel's: -1 deadline, 0..99 real time, 100..139 fair. */
struct trace_switch {
	struct trace_task prev;
	struct trace_task next;
	int32_t prev_prio;
	int32_t next_prio;
	enum trace_task_state prev_state;
};

struct trace_wakeup {
	struct trace_task task;
	int32_t prio;
	uint32_t target_cpu; /* in sched_waking, still the task's previous CPU */
};

struct trace_migrate {
	struct trace_task task;
	uint32_t orig_cpu;
	uint32_t dest_cpu;
};

struct trace_fork {
	struct trace_task parent;
	struct trace_task child;
};

struct trace_exec {
	const char *filename;
	int32_t tid;
	int32_t old_tid; /* differs when a thread other than the leader execs */
};

#define TRACE_CLONE_VM 0x100

/* The parent is the event's own task. */
struct trace_newtask {
	struct trace_task task;
	uint64_t clone_flags;
};

/* Describes the event's own task. */
struct trace_rseq {
	int32_t mm_cid; /* below TRACE_MAX_CPUS, or TRACE_UNKNOWN */
};

/* The bits of Linux's enum hrtimer_mode. */
#define TRACE_HRTIMER_REL    0x1
#define TRACE_HRTIMER_PINNED 0x2
#define TRACE_HRTIMER_SOFT   0x4
#define TRACE_HRTIMER_HARD   0x8

/*
 * Times are absolute nanoseconds on the timer's own clock, even with TRACE_HRTIMER_REL.
 * start_expired follows a start whose time had passed: the timer has left the
 * queue again, with no cancel, no callback and no write to the device.
 */
struct trace_hrtimer {
	uint64_t id; /* opaque, and reused once a timer is gone */
	const char *function; /* start and expire_entry; otherwise "" */
	int64_t expires; /* start */
	int64_t softexpires; /* start */
	int64_t now; /* expire_entry */
	int32_t mode; /* setup and start: TRACE_HRTIMER_* bits, or TRACE_UNKNOWN */
	int32_t was_armed; /* start: 0, 1 or TRACE_UNKNOWN */
	int32_t clockid; /* setup: CLOCK_MONOTONIC and so on; otherwise TRACE_UNKNOWN */
};

/* The kernel programs the CPU's clock event device. */
struct trace_rearm {
	int64_t next_event; /* on CLOCK_MONOTONIC; INT64_MAX stops the device */
	bool deferred; /* put off from the timer interrupt to its exit or to schedule() */
	bool probed; /* by `schedlab record`, in a kernel that lacks the event */
};

/* The numbers of Linux's enum tlb_flush_reason. */
enum trace_tlb_reason {
	TRACE_TLB_TASK_SWITCH,
	TRACE_TLB_REMOTE_SHOOTDOWN,
	TRACE_TLB_LOCAL_SHOOTDOWN,
	TRACE_TLB_LOCAL_MM_SHOOTDOWN,
	TRACE_TLB_REMOTE_SEND_IPI,
	TRACE_TLB_REMOTE_WRONG_CPU, /* the IPI found the CPU in another mm, and flushed nothing */
};

#define TRACE_TLB_FLUSH_ALL (-1)

struct trace_tlb_flush {
	int64_t pages; /* or TRACE_TLB_FLUSH_ALL */
	uint32_t reason; /* enum trace_tlb_reason; later kernels have more */
};

/* A probe of `schedlab record`: flush_mm, or flush_batch, which flushes everything. */
struct trace_flush_call {
	int64_t pages; /* or TRACE_TLB_FLUSH_ALL */
	bool freed_tables;
};

/* A symbol is a bare name, or "0x..." if the trace has none. A null pointer is "". */
struct trace_ipi {
	struct trace_cpuset targets; /* one CPU for ipi_send_cpu; none if the text hides them */
	const char *callsite;
	const char *callback; /* "" for a reschedule IPI */
};

struct trace_csd {
	uint64_t id; /* opaque */
	const char *function;
	const char *callsite; /* queue; otherwise "" */
	uint32_t target_cpu; /* queue; otherwise the event's CPU */
};

/* The probe set_affinity, or a note "affinity pid=N mask=0xNN" written to trace_marker. */
struct trace_affinity {
	int32_t tid;
	struct trace_cpuset allowed; /* may name CPUs that the machine lacks */
};

struct trace_event {
	enum trace_event_type type;
	uint32_t cpu;
	int64_t time_ns; /* never negative; can step backwards */
	uint64_t line; /* of the text; need not rise */
	uint64_t sequence; /* rises by one from event to event */
	int32_t tid; /* the task that was running */
	int32_t tgid; /* its thread group, or TRACE_UNKNOWN */
	struct trace_flags flags;
	union {
		struct trace_loss loss;
		struct trace_switch sched_switch;
		struct trace_wakeup wakeup;
		struct trace_migrate migrate;
		struct trace_fork fork;
		struct trace_exec exec;
		struct trace_task exit;
		struct trace_newtask newtask;
		struct trace_rseq rseq;
		struct trace_hrtimer hrtimer;
		struct trace_rearm rearm;
		struct trace_tlb_flush tlb_flush;
		struct trace_flush_call flush_call;
		struct trace_ipi ipi;
		struct trace_csd csd;
		struct trace_affinity affinity;
	};
};

#endif /* SCHEDLAB_TRACE_EVENT_H */
