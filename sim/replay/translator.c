// SPDX-License-Identifier: GPL-2.0-only
/* The loop over a trace's events, and the machine's size. */
#include <stdlib.h>
#include <sys/param.h>

#include "translator.h"

static void forget_machine(struct translator *tr)
{
	for (uint32_t id = 0; id < tr->nr_cpus; id++) {
		free(tr->cpus[id].irq.inside.ops);
		free(tr->cpus[id].schedule.inside.ops);
	}
	free(tr->cpus);
	tr->cpus = NULL;
	tr->nr_cpus = 0;
	table_clear(&tr->tasks);
	table_clear(&tr->groups);
	table_clear(&tr->timers);
}

static bool boot(struct translator *tr, uint32_t nr_cpus)
{
	tr->cpus = calloc(nr_cpus, sizeof(*tr->cpus));
	if (!tr->cpus) {
		machines_out_of_memory(tr->machines);
		return false;
	}
	tr->nr_cpus = nr_cpus;
	tr->events_since_boot = 0;
	for (uint32_t id = 0; id < nr_cpus; id++) {
		tr->cpus[id].id = id;
		eevdf_init(&tr->cpus[id].fair);
	}
	return machines_boot(tr->machines, nr_cpus);
}

static void drain(struct translator *tr)
{
	for (uint32_t id = 0; id < tr->nr_cpus; id++) {
		resolve_cancel(tr, &tr->cpus[id], NULL);
		settle(tr, &tr->cpus[id]);
	}
	count_overdue_timers(tr);
	machines_halt(tr->machines);
	forget_machine(tr);
}

/* All that the trace has named so far, the events in the window included. */
static uint32_t cpus_named(const struct translator *tr)
{
	return trace_summary(tr->ahead.reader)->highest_cpu + 1;
}

/*
 * A kernel cannot gain possible CPUs, and a pipe cannot be read again, so a
 * larger machine takes over. Doubling from the second time on keeps that rare.
 */
static bool make_room(struct translator *tr, const struct trace_event *event)
{
	uint32_t highest = event->cpu;
	uint32_t nr_cpus;

	if (event->type == TRACE_SCHED_MIGRATE_TASK)
		highest = MAX(highest, event->migrate.dest_cpu);
	if (highest < tr->nr_cpus)
		return true;

	nr_cpus = MAX(highest + 1, cpus_named(tr));
	if (tr->found.restarts++)
		nr_cpus = MAX(nr_cpus, 2 * tr->nr_cpus);
	else
		tr->found.restart_line = event->line;
	drain(tr);
	return boot(tr, MIN(nr_cpus, REPLAY_MAX_CPUS));
}

/*
 * A CPU's events are in order, so a step back begins another recording, and what
 * the machine has queued belongs to the last one. A boot takes time in
 * proportion to the CPUs, so a shuffled file must not get one for each line.
 */
static bool follow_rewind(struct translator *tr, const struct trace_event *event)
{
	uint32_t nr_cpus = tr->nr_cpus;

	if (event->type == TRACE_LOSS)
		return true;
	if (tr->cpus[event->cpu].last_stamp - event->time_ns >= TRACE_REWIND_NS) {
		if (!tr->found.rewinds++)
			tr->found.rewind_line = event->line;
		if (tr->events_since_boot >= nr_cpus) {
			drain(tr);
			if (!boot(tr, nr_cpus))
				return false;
		}
	}
	tr->cpus[event->cpu].last_stamp = event->time_ns;
	tr->events_since_boot++;
	return true;
}

static bool is_inside_interrupt(const struct translator *tr, const struct held_interrupt *irq,
				const struct trace_event *event)
{
	if (event->type == TRACE_SCHED_SWITCH || event->type == TRACE_SOFTIRQ_ENTRY ||
	    event->type == TRACE_LOSS)
		return false;
	if (event->type == TRACE_HRTIMER_EXPIRE_ENTRY ||
	    (irq->in_callback && has(tr, TRACE_HRTIMER_EXPIRE_EXIT)))
		return true;
	if (event->flags.present)
		return event->flags.hardirq || (irq->in_callback && event->flags.softirq);
	if (irq->in_callback || (irq->bracketed && has(tr, TRACE_LOCAL_TIMER_EXIT)))
		return true;
	/* Left are the cancel before an older kernel's expiry, and a periodic timer's restart. */
	if (event->type == TRACE_HRTIMER_CANCEL)
		return !tr->ahead.has_was_armed;
	return event->type == TRACE_HRTIMER_START && irq->may_restart &&
	       event->hrtimer.id == irq->last_timer;
}

/* A lazy reschedule defers the rearm as a plain one does; see Linux 7.3's hrtimer_rearm.h. */
static bool may_need_resched(const struct trace_flags *flags)
{
	return !flags->present || flags->need_resched || flags->need_resched_lazy;
}

/* Only timers, migrations and IPIs show between the top of schedule() and its switch. */
static bool may_be_inside_schedule(const struct trace_event *event)
{
	switch (event->type) {
	case TRACE_SCHED_SWITCH:
	case TRACE_HRTIMER_START:
	case TRACE_HRTIMER_CANCEL:
		return true;
	case TRACE_SCHED_MIGRATE_TASK:
	case TRACE_IPI_SEND_CPU:
	case TRACE_IPI_SEND_CPUMASK:
	case TRACE_CSD_QUEUE_CPU:
		return !event->flags.hardirq && !event->flags.softirq;
	default:
		return false;
	}
}

/* These act on the running task, which cannot be done from an interrupt. */
static bool needs_task_context(const struct trace_event *event)
{
	switch (event->type) {
	case TRACE_SCHED_PROCESS_FORK:
	case TRACE_SCHED_PROCESS_EXEC:
	case TRACE_SCHED_PROCESS_EXIT:
	case TRACE_TASK_NEWTASK:
		return true;
	default:
		return false;
	}
}

/* Send what @event shows to be over. */
static void follow_context(struct translator *tr, struct cpu *cpu, const struct trace_event *event)
{
	struct held_interrupt *irq = &cpu->irq;

	if (irq->inside.count >= MAX_HELD_OPS || cpu->schedule.inside.count >= MAX_HELD_OPS ||
	    needs_task_context(event))
		settle(tr, cpu);
	if (irq->state == IRQ_RUNNING && is_inside_interrupt(tr, irq, event)) {
		irq->need_resched = may_need_resched(&event->flags);
		return;
	}
	end_interrupt(tr, cpu);
	/* A softirq closes the rearm window, and the reschedule is still to come. */
	if (event->type == TRACE_SOFTIRQ_ENTRY)
		cpu->deadline_is_untold = false;
	if (!may_be_inside_schedule(event))
		settle(tr, cpu);
}

/* 6.12 compacts CIDs from the tick, so a trace without timer events still needs one. */
static void invent_tick(struct translator *tr, struct cpu *cpu)
{
	int64_t tick = tr->now / ASSUMED_TICK_NS;

	if (tr->ahead.has_tick || tick == cpu->last_tick)
		return;
	if (cpu->task && cpu->last_tick) {
		struct op op = make_op(tr, cpu, OP_TICK);

		emit(tr, &op);
		tr->found.invented_ticks++;
	}
	cpu->last_tick = tick;
}

/* The flush on a switch comes after sched_switch, but still under the old task's name. */
static bool names_running_task(const struct trace_event *event)
{
	return event->type != TRACE_LOSS && event->type != TRACE_TLB_FLUSH &&
	       event->type != TRACE_SCHED_SWITCH;
}

static void observe_cid(struct translator *tr, int32_t cid)
{
	if (!tr->excluded && cid > tr->result->observed.highest_cid)
		tr->result->observed.highest_cid = cid;
}

static void dispatch(struct translator *tr, struct cpu *cpu, const struct event *event)
{
	const struct trace_event *trace = &event->trace;

	switch (trace->type) {
	case TRACE_SCHED_SWITCH:
		translate_switch(tr, cpu, event);
		break;
	case TRACE_SCHED_MIGRATE_TASK:
		translate_migrate(tr, cpu, &trace->migrate);
		break;
	case TRACE_TASK_NEWTASK:
		translate_newtask(tr, cpu, trace);
		break;
	case TRACE_SCHED_PROCESS_FORK:
		translate_fork(tr, cpu, &trace->fork);
		break;
	case TRACE_SCHED_WAKEUP_NEW:
		translate_first_wakeup(tr, cpu, trace);
		translate_wakeup(tr, cpu, &trace->wakeup);
		break;
	case TRACE_SCHED_WAKING:
		cpu->wakeup_started_hrtick = false;
		break;
	case TRACE_SCHED_WAKEUP:
		translate_wakeup(tr, cpu, &trace->wakeup);
		break;
	case TRACE_SCHED_PROCESS_EXEC:
		translate_exec(tr, cpu, &trace->exec);
		break;
	case TRACE_SCHED_PROCESS_EXIT:
		translate_exit(tr, cpu, trace->exit.tid);
		break;
	case TRACE_AFFINITY:
		translate_affinity(tr, cpu, trace);
		break;
	case TRACE_RSEQ_UPDATE:
		observe_cid(tr, trace->rseq.mm_cid);
		break;
	case TRACE_HRTIMER_START:
		translate_timer_start(tr, cpu, event);
		break;
	case TRACE_HRTIMER_CANCEL:
		translate_timer_cancel(tr, cpu, trace);
		break;
	case TRACE_HRTIMER_START_EXPIRED:
		translate_expired_start(tr, cpu, trace);
		break;
	case TRACE_HRTIMER_EXPIRE_ENTRY:
		translate_timer_expiry(tr, cpu, event);
		break;
	case TRACE_HRTIMER_EXPIRE_EXIT:
		cpu->irq.in_callback = false;
		break;
	case TRACE_LOCAL_TIMER_ENTRY:
		if (has(tr, TRACE_HRTIMER_EXPIRE_ENTRY))
			begin_interrupt(tr, cpu, true);
		break;
	case TRACE_LOCAL_TIMER_EXIT:
		end_interrupt(tr, cpu);
		break;
	case TRACE_FLUSH_CALL:
		translate_flush_call(tr, cpu, trace);
		break;
	case TRACE_TLB_FLUSH:
		translate_flush(tr, cpu, trace);
		break;
	case TRACE_CSD_QUEUE_CPU:
		translate_flush_request(tr, cpu, event);
		break;
	case TRACE_IPI_SEND_CPU:
	case TRACE_IPI_SEND_CPUMASK:
		translate_flush_ipi(tr, cpu, event);
		break;
	default:
		break;
	}
}

static bool is_chosen(const struct translator *tr, int32_t tid)
{
	return filter_has_id(tr->ahead.filter, tid, lookahead_hint(&tr->ahead, tid)->tgid);
}

/* A switch belongs to both of its tasks, and any other event to the one that was running. */
static bool passes_filter(struct translator *tr, struct cpu *cpu, const struct event *event)
{
	const struct trace_event *trace = &event->trace;
	const struct trace_switch *sw = &trace->sched_switch;
	bool chosen;

	if (trace->type == TRACE_SCHED_SWITCH) {
		chosen = event->next_is_named || is_chosen(tr, sw->next.tid);
		cpu->chosen_tid = chosen ? sw->next.tid : 0;
		chosen = chosen || event->prev_is_named || is_chosen(tr, sw->prev.tid);
	} else {
		chosen = (trace->tid && trace->tid == cpu->chosen_tid) || is_chosen(tr, trace->tid);
	}
	return chosen && time_is_in(&tr->ahead.range, trace->time_ns);
}

/* It serves only to tell how late the interrupt is, so the trace must show every interrupt. */
static void note_device(const struct translator *tr, struct cpu *cpu,
			const struct trace_event *event)
{
	if (event->type == TRACE_LOSS)
		cpu->device_due = 0;
	else if (event->type == TRACE_HRTIMER_REARM && has(tr, TRACE_LOCAL_TIMER_ENTRY) &&
		 has(tr, TRACE_HRTIMER_EXPIRE_ENTRY))
		cpu->device_due = clocks_timer_time(&tr->clocks, event->rearm.next_event);
}

static void translate_event(struct translator *tr, const struct event *event)
{
	const struct trace_event *trace = &event->trace;
	struct cpu *cpu = &tr->cpus[trace->cpu];

	if (trace->type == TRACE_HRTIMER_EXPIRE_ENTRY)
		clocks_learn(&tr->clocks, event);
	tr->now = clocks_event_time(&tr->clocks, trace);
	tr->line = trace->line;
	tr->excluded = tr->ahead.filter && !passes_filter(tr, cpu, event);
	tr->result->input.chosen_events += !tr->excluded && trace->type != TRACE_LOSS;

	note_device(tr, cpu, trace);
	if (is_ignored(trace))
		return;
	/* Its switch has had it. */
	if (event->hrtick_update != HRTICK_UNCHANGED && trace->type != TRACE_SCHED_SWITCH &&
	    hrtick_is_late(&tr->ahead.late_hrtick))
		return;

	resolve_cancel(tr, cpu, trace);
	follow_context(tr, cpu, trace);
	if (!cpu->task_known && names_running_task(trace))
		ensure_running(tr, cpu, trace->tid);
	invent_tick(tr, cpu);
	dispatch(tr, cpu, event);
}

static void translate_events(struct translator *tr, uint32_t wanted_cpus)
{
	const struct event *event;

	clocks_init(&tr->clocks, &tr->ahead);
	tr->found.clock_offset = tr->clocks.offset;
	if (!boot(tr, MAX(wanted_cpus, cpus_named(tr)) ?: 1))
		return;

	while (machines_running(tr->machines) && (event = lookahead_next(&tr->ahead))) {
		if (make_room(tr, &event->trace) && follow_rewind(tr, &event->trace))
			translate_event(tr, event);
		gaps_note(&tr->gaps, &event->trace);
	}
	tr->result->input.cpus = MAX(wanted_cpus, cpus_named(tr));
	if (!has_ipis(tr) || !has(tr, TRACE_TLB_FLUSH) ||
	    trace_summary(tr->ahead.reader)->unknown_ipi_masks)
		tr->result->observed.tlb_ipis = TRACE_UNKNOWN;
}

void translate_trace(struct trace_reader *reader, struct machines *machines,
		     struct replay_result *result, uint32_t cpus)
{
	struct translator tr = {
		.machines = machines,
		.result = result,
		.timers.record_size = sizeof(struct timer),
	};
	bool ready = lookahead_init(&tr.ahead, reader, machines->options,
				    result->input.run_times) &&
		     gaps_init(&tr.gaps, &tr.ahead);

	tasks_init(&tr);
	result->observed.tlb_ipis = 0;
	if (ready && !trace_error(reader))
		translate_events(&tr, cpus ?: trace_summary(reader)->declared_cpus);
	if (!ready || tr.ahead.out_of_memory)
		machines_out_of_memory(machines);
	drain(&tr);
	if (ready) {
		write_notes(&tr, cpus ?: trace_summary(reader)->declared_cpus);
		withhold_counts(&tr);
	}
	gaps_destroy(&tr.gaps);
	lookahead_destroy(&tr.ahead);
}
