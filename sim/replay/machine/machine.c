// SPDX-License-Identifier: GPL-2.0-only
/* The module's entry point, and what happens around each operation. */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <linux/minmax.h>

#include "executor.h"

#include <cid_hooks.h>

struct executor executor;

static jmp_buf fatal_exit;

static void leave_machine(void)
{
	longjmp(fatal_exit, 1);
}

void bad_operation(const char *detail)
{
	env_fatal("BAD-OPERATION", detail);
}

void *must_have(void *memory)
{
	if (!memory)
		env_fatal(MACHINE_OUT_OF_MEMORY, "no memory for the machine");
	return memory;
}

void **slot_for(struct slots *slots, uint32_t number)
{
	size_t old = slots->capacity, capacity = 2 * (size_t)number + 1;

	if (number >= old) {
		slots->objects = must_have(reallocarray(slots->objects, capacity, sizeof(void *)));
		slots->capacity = capacity;
		memset(slots->objects + old, 0, (capacity - old) * sizeof(void *));
	}
	return &slots->objects[number];
}

void check_cpu_number(uint32_t cpu)
{
	if (cpu >= nr_cpu_ids)
		bad_operation("the machine has no such CPU");
}

/* The operations that may also stand inside another. */
static void dispatch_inner(const struct op *op)
{
	switch (op->type) {
	case OP_TIME:
		break;
	case OP_ENQUEUE:
	case OP_DEQUEUE:
		execute_queue(op);
		break;
	case OP_TICK:
		execute_tick();
		break;
	case OP_TIMER_START:
		execute_timer_start(&op->timer);
		break;
	case OP_TIMER_CANCEL:
		execute_timer_cancel(op->timer.id);
		break;
	default:
		bad_operation("an operation stands where it cannot happen");
	}
}

static void dispatch(const struct op *op)
{
	switch (op->type) {
	case OP_FORK:
		execute_fork(&op->fork);
		break;
	case OP_EXEC:
		execute_exec();
		break;
	case OP_EXIT:
		execute_exit();
		break;
	case OP_RELEASE:
		execute_release(op->task);
		break;
	case OP_MIGRATE:
		execute_migrate(&op->migrate);
		break;
	case OP_AFFINITY:
		execute_affinity(&op->affinity);
		break;
	case OP_SCHEDULE:
		prepare_schedule(op);
		complete_schedule();
		break;
	case OP_INTERRUPT:
		execute_interrupt(op);
		break;
	case OP_FLUSH:
		execute_flush(&op->flush);
		break;
	default:
		dispatch_inner(op);
	}
}

static void run(void (*how)(const struct op *op), const struct op *op)
{
	struct env_counters before;

	if (!op->uncounted) {
		how(op);
		return;
	}
	before = sim_counters;
	how(op);
	sim_counters = before;
}

void execute_inner(const struct op *op)
{
	run(dispatch_inner, op);
}

/* Deliver IPIs, run deferred work, and return to user mode. */
static void come_to_rest(void)
{
	sim_settle();
	if (!current->mm)
		return;
	if (read_thread_flags()) {
		syscall_exit_to_user_mode();
		sim_settle();
	}
	executor.highest_cid = max(executor.highest_cid, (int32_t)task_mm_cid(current));
}

static void dispatch_and_rest(const struct op *op)
{
	dispatch(op);
	come_to_rest();
}

/* The device that a stall was measured by may be a little later than this variant's. */
static int64_t last_heard(const struct op *op)
{
	return op->stalled_ns ? max_t(int64_t, op->time - op->stalled_ns - HRTICK_TOLERANCE_NS, 0) :
				op->time;
}

static void execute_op(const struct op *op)
{
	struct task_struct *before;

	check_cpu_number(op->cpu);
	if (op->time < 0 || op->time > OP_MAX_TIME)
		bad_operation("the time is out of range");

	if (op->type == OP_ENQUEUE || op->type == OP_DEQUEUE)
		catch_up(op->queue.cpu, op->time);
	/* An interrupt that ran nothing may be the very one that a device was early for. */
	if (op->type != OP_INTERRUPT || op->interrupt.inside.count || op->stalled_ns)
		catch_up(op->cpu, last_heard(op));
	layer_enter_cpu(op->cpu);
	sim_now = op->time;

	before = current;
	if (executor.verify)
		touch_memory();
	run(dispatch_and_rest, op);
	if (current != before) {
		executor.switches += !op->uncounted;
		verify_task(before);
	}
	note_visit();
	if (executor.verify) {
		touch_memory();
		verify_task(current);
		verify_cpu(op->cpu);
	}
	if (executor.observer)
		observe_op(op, before);
}

static void count_unless_excluded(void (*how)(const struct op *op), const struct op *op)
{
	struct env_counters counters;
	uint64_t switches = executor.switches;
	int32_t highest_cid = executor.highest_cid;

	if (!executor.excluding) {
		how(op);
		return;
	}
	counters = sim_counters;
	how(op);
	sim_counters = counters;
	executor.switches = switches;
	executor.highest_cid = highest_cid;
}

static bool machine_boot(enum replay_variant variant, uint32_t nr_cpus,
			 const struct replay_options *options)
{
	executor = (struct executor){ .verify = options->verify, .highest_cid = REPLAY_NO_CID };
	executor.observer = options->observer;
	env_set_fatal_handler(leave_machine);
	env_clear_violation();
	if (setjmp(fatal_exit))
		return false;

	if (env_boot(nr_cpus, options->features_off))
		must_have(NULL);
	scheduler_boot(variant != REPLAY_BASELINE);
	verify_boot();
	memset(&sim_counters, 0, sizeof(sim_counters));
	return !env_first_violation();
}

static bool machine_execute(const struct op *op)
{
	if (setjmp(fatal_exit))
		return false;
	executor.excluding = op->excluded;
	count_unless_excluded(execute_op, op);
	return !env_first_violation();
}

static void finish_cpus(const struct op *end)
{
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		catch_up(cpu, end->time);
	verify_machine();
}

static bool machine_finish(int64_t time)
{
	if (setjmp(fatal_exit))
		return false;
	count_unless_excluded(finish_cpus, &(struct op){ .time = time });
	return !env_first_violation();
}

static void add_counters(struct env_counters *sum, const struct env_counters *more)
{
	for (int i = 0; i < NR_ENV_EVENTS; i++)
		sum->events[i] += more->events[i];
	for (int i = ACCOUNT_NONE + 1; i < NR_ENV_ACCOUNTS; i++) {
		sum->costs[i].atomics += more->costs[i].atomics;
		sum->costs[i].barriers += more->costs[i].barriers;
		sum->costs[i].locks += more->costs[i].locks;
		sum->costs[i].line_transfers += more->costs[i].line_transfers;
	}
}

static uint64_t machine_halt(struct replay_counts *counts)
{
	add_counters(&counts->counters, &sim_counters);
	counts->switches += executor.switches;
	counts->stale_mask_ipis += executor.stale_mask_ipis;
	counts->highest_cid = max(counts->highest_cid, executor.highest_cid);

	tasks_shutdown();
	timers_shutdown();
	env_shutdown();
	return executor.widened_affinities;
}

const struct machine schedlab_machine = {
	.interface = MACHINE_INTERFACE,
	.boot = machine_boot,
	.execute = machine_execute,
	.finish = machine_finish,
	.violation = env_first_violation,
	.halt = machine_halt,
};
