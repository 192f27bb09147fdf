/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns trace events into operations.
 *
 * A timer interrupt and a call of schedule() each span several events, and what
 * they were shows only at their end. So each CPU holds them back until an event
 * of its own settles them. Meanwhile other CPUs go ahead. What is held names no
 * task, so that only timers need care when two CPUs touch the same one.
 *
 * The translator tracks just enough to give the machines valid operations,
 * whatever the events say. Where it has to invent one, that is uncounted.
 */
#ifndef SCHEDLAB_TRANSLATOR_H
#define SCHEDLAB_TRANSLATOR_H

#include <assert.h>
#include <string.h>
#include <sys/param.h>

#include "eevdf.h"
#include "gaps.h"
#include "machines.h"

#define NO_CPU		UINT32_MAX
#define MAX_HELD_OPS	4096 /* in one interrupt or schedule(); more make a second one */
#define ASSUMED_TICK_NS 4000000

struct task {
	struct table_entry entry; /* keyed by thread id */
	struct task *prev_thread, *next_thread; /* a ring, while @group is set */
	struct thread_group *group;
	struct eevdf_task fair;
	uint32_t running_on; /* or NO_CPU */
	uint32_t last_cpu; /* where it ran last, or NO_CPU */
	int32_t last_child; /* that task_newtask has created, until sched_process_fork names it */
	bool has_mm;
	bool mm_is_guessed; /* it has one of its own only because the trace does not say */
	bool exited;
	bool flush_is_probed; /* a probe has shown its latest flush, and no IPI send has followed */
};

struct timer {
	struct table_entry entry; /* keyed by address */
	uint32_t cpu;
	uint32_t held_by; /* the CPU that holds back operations on it, or NO_CPU */
	uint32_t nr_held;
	int64_t soft_expires;
	uint64_t start_sequence;
	enum symbol symbol;
	bool queued;
};

struct held_ops {
	struct op *ops;
	size_t count, capacity;
};

enum irq_state {
	IRQ_NONE,
	IRQ_RUNNING,
	IRQ_ENDED, /* a reschedule may yet follow */
};

struct held_interrupt {
	enum irq_state state;
	bool bracketed; /* it began with local_timer_entry */
	bool in_callback;
	bool need_resched;
	bool may_restart; /* @last_timer could still be queued again by the interrupt */
	uint64_t last_timer; /* the address of the one that expired last, */
	int64_t last_now; /* and its now= field */
	struct op op;
	struct held_ops inside;
};

struct held_schedule {
	bool entered; /* a cancel of the hrtick showed it; otherwise @inside may be outside */
	struct op op; /* as it is if no switch follows */
	struct held_ops inside;
};

struct held_flush {
	bool held;
	bool sending; /* its IPIs and its local part may follow */
	bool awaits_ipi; /* it has targets, and none of its IPIs has been seen */
	struct op op;
};

struct cpu {
	uint32_t id;
	bool task_known;
	struct task *task; /* NULL for the idle task */
	int32_t chosen_tid; /* of the task switched in last, if the filter has it; or 0 */
	int64_t last_stamp; /* on the trace's clock */
	int64_t last_tick;
	int64_t device_due; /* by hrtimer_rearm, until the interrupt comes; or 0 */
	bool hrtick_known;
	uint64_t hrtick; /* its address */
	int64_t slice_end; /* the expiry of the traced kernel's hrtick */
	struct eevdf_queue fair;
	int64_t slice_before_start; /* of the running task, in case that start was another's pick */
	bool wakeup_started_hrtick; /* since the last sched_waking or sched_wakeup */
	bool deadline_is_untold; /* the running task has a new one, which no operation has stated */
	bool cancel_held; /* @cancel may turn out to be part of the next event */
	bool cancel_merged; /* it is part of the current one */
	struct trace_event cancel;
	struct held_interrupt irq;
	struct held_schedule schedule;
	struct held_flush flush;
};

/* The timers' clocks, less the trace's. */
struct clocks {
	bool known;
	bool from_tick; /* learnt from a timer that is certainly monotonic */
	int64_t offset;
	int64_t learnt_at;
	int64_t wall_offset; /* from monotonic time, or 0 */
};

/* How often the translator had to assume or repair something. */
struct findings {
	uint64_t by_tgid, by_name, own_mm;
	uint64_t user_runs, guessed_mm_runs, cpu_changes, exits;
	uint64_t affinities, invented_ticks;
	uint64_t slices, late_slices, repicks, reschedules;
	uint64_t expiries, vanished_timers, overdue_timers, expired_starts;
	uint64_t unnamed_timers, unnamed_pinned_timers, endless_interrupts;
	int64_t uncancelled_tick_restarts; /* less those with a cancel */
	uint64_t timer_starts, adopted_timers, moved_timers, unknown_cancels;
	uint64_t wall_clock_timers, merged_cancels, unbracketed;
	uint64_t flushes, freeing_flushes, foreign_flushes, flushes_with_ipis;
	uint64_t restarts, restart_line;
	uint64_t rewinds, rewind_line;
	uint64_t resync_line;
	int64_t clock_offset;
};

struct translator {
	struct lookahead ahead;
	struct machines *machines;
	struct replay_result *result;
	struct cpu *cpus;
	uint32_t nr_cpus;
	uint64_t events_since_boot;
	struct table tasks, groups, timers;
	struct clocks clocks;
	struct findings found;
	struct gaps gaps;
	int64_t now; /* of the current event, on the monotonic clock */
	uint64_t line;
	bool excluded; /* the current event, by the filter */
};

/* Has such an event entered the window? */
static inline bool has(const struct translator *tr, enum trace_event_type type)
{
	return lookahead_has(&tr->ahead, type);
}

static inline bool has_ipis(const struct translator *tr)
{
	return has(tr, TRACE_IPI_SEND_CPU) || has(tr, TRACE_IPI_SEND_CPUMASK);
}

static inline bool assumes(const struct translator *tr, enum replay_premise premise)
{
	return tr->machines->options->premises >> premise & 1;
}

/* A virtual CPU can stand still for milliseconds, while timers fall due one after another. */
static inline uint32_t stalled_for(const struct translator *tr, const struct cpu *cpu)
{
	if (!cpu->device_due || tr->now <= cpu->device_due)
		return 0;
	return MIN(tr->now - cpu->device_due, UINT32_MAX);
}

static inline struct op make_op(const struct translator *tr, const struct cpu *cpu,
				enum op_type type)
{
	static_assert(offsetof(struct op, whole) + sizeof((struct op){}.whole) == sizeof(struct op),
		      "every member of the union is cleared");

	return (struct op){
		.type = type,
		.cpu = cpu->id,
		.time = tr->now,
		.line = tr->line,
		.excluded = tr->excluded,
		.stalled_ns = stalled_for(tr, cpu),
	};
}

static inline void emit(struct translator *tr, const struct op *op)
{
	machines_execute(tr->machines, op);
}

static inline uint32_t task_number(const struct task *task)
{
	return task ? task->entry.number : OP_IDLE_TASK;
}

/* translator.c */
void translate_trace(struct trace_reader *reader, struct machines *machines,
		     struct replay_result *result, uint32_t cpus);

/* translate_clock.c */
void clocks_init(struct clocks *clocks, const struct lookahead *ahead);
void clocks_learn(struct clocks *clocks, const struct event *expiry);
int64_t clocks_event_time(const struct clocks *clocks, const struct trace_event *event);
int64_t clocks_expiry_time(const struct clocks *clocks, const struct trace_event *expiry);
int64_t clocks_timer_time(const struct clocks *clocks, int64_t time);
bool is_wall_clock_time(int64_t time);

/* translate_held.c */
void hold_op(struct translator *tr, struct cpu *cpu, struct held_ops *held, const struct op *op);
void begin_interrupt(struct translator *tr, struct cpu *cpu, bool bracketed);
void end_interrupt(struct translator *tr, struct cpu *cpu);
void enter_schedule(struct translator *tr, struct cpu *cpu);
void repick(struct translator *tr, struct cpu *cpu, const struct op *slice);
void finish_schedule(struct translator *tr, struct cpu *cpu, const struct event *event,
		     struct task *next, bool preempted);
void settle(struct translator *tr, struct cpu *cpu);

/* translate_slices.c */
void update_deadline(struct translator *tr, struct cpu *cpu);
void aim_start(struct translator *tr, struct cpu *cpu, struct op_queue *start);
void aim_repick(struct translator *tr, struct cpu *cpu, struct op_schedule *repick);
void aim_switch(struct translator *tr, struct cpu *cpu, struct op *op, struct task *next,
		int32_t prio, bool preempted);
void translate_wakeup(struct translator *tr, struct cpu *cpu, const struct trace_wakeup *wakeup);

/* translate_tasks.c */
void tasks_init(struct translator *tr);
void ensure_running(struct translator *tr, struct cpu *cpu, int32_t tid);
void translate_switch(struct translator *tr, struct cpu *cpu, const struct event *event);
void translate_newtask(struct translator *tr, struct cpu *cpu, const struct trace_event *event);
void translate_fork(struct translator *tr, struct cpu *cpu, const struct trace_fork *fork);
void translate_first_wakeup(struct translator *tr, struct cpu *cpu,
			    const struct trace_event *event);
void translate_exec(struct translator *tr, struct cpu *cpu, const struct trace_exec *exec);
void translate_exit(struct translator *tr, struct cpu *cpu, int32_t tid);
void translate_migrate(struct translator *tr, struct cpu *cpu, const struct trace_migrate *move);
void translate_affinity(struct translator *tr, struct cpu *cpu, const struct trace_event *event);

/* translate_timers.c */
struct op slice_op(struct translator *tr, struct cpu *cpu, int64_t slice_end);
void count_slice(struct translator *tr);
void translate_timer_start(struct translator *tr, struct cpu *cpu, const struct event *event);
void translate_timer_cancel(struct translator *tr, struct cpu *cpu,
			    const struct trace_event *event);
void translate_expired_start(struct translator *tr, struct cpu *cpu,
			     const struct trace_event *event);
void translate_timer_expiry(struct translator *tr, struct cpu *cpu, const struct event *event);
void resolve_cancel(struct translator *tr, struct cpu *cpu, const struct trace_event *next);
void count_overdue_timers(struct translator *tr);
void timer_op_sent(struct translator *tr, const struct op *op);

/* translate_flush.c */
void translate_flush_call(struct translator *tr, struct cpu *cpu, const struct trace_event *event);
void translate_flush(struct translator *tr, struct cpu *cpu, const struct trace_event *event);
void translate_flush_request(struct translator *tr, struct cpu *cpu, const struct event *event);
void translate_flush_ipi(struct translator *tr, struct cpu *cpu, const struct event *event);
void send_flush(struct translator *tr, struct cpu *cpu);

/* translate_notes.c */
void write_notes(const struct translator *tr, uint32_t wanted_cpus);

/* withhold.c */
void withhold_counts(const struct translator *tr);

#endif /* SCHEDLAB_TRANSLATOR_H */
