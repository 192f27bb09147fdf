// SPDX-License-Identifier: GPL-2.0-only
/* The start and the end of an rt-app workload, and its limits. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "rtapp_thread.h"

#define SEC		 (1000 * MSEC)
#define EVENTS_PER_CHECK (1 << 20)

#define HINT_DURATION "Set \"duration\" in \"global\", or give --duration SECONDS."
#define HINT_SHORTEN  "Shorten it with --duration SECONDS, or with fewer loops or instances."

_Static_assert(RTAPP_MAX_CPUS == WORKLOAD_MAX_CPUS, "the world uses the workload's CPU sets");

const char rtapp_assumption[] =
	"The tasks are threads of one process, beside a main thread that only waits for them. All "
	"CPUs are equally fast, a wakeup takes 6 us and a switch 7.15, and a sleep has 50 us of "
	"slack.";

static bool may_create(struct world *world, const struct rtapp_task *program, uint32_t line)
{
	const struct rtapp_run *run = ((struct process *)world->context)->run;

	if (run->nr_threads == RTAPP_MAX_THREADS)
		process_fail(world, line, HINT_SHORTEN, "the workload starts more than %d threads",
			     RTAPP_MAX_THREADS);
	else if (run->duration_ns == RTAPP_FOREVER && isinf(program->steps_per_thread))
		process_fail(world, program->line, HINT_DURATION,
			     "\"%.64s\" loops for ever, and the workload has no duration",
			     program->name);
	return !world->stopped;
}

struct task *thread_create(struct world *world, const struct rtapp_task *program, uint32_t line)
{
	struct process *process = world->context;
	const struct thread *parent = world->this_cpu->curr->data;
	struct rtapp_run *run = process->run;
	struct thread *thread = &process->threads[run->nr_threads];

	if (!may_create(world, program, line))
		return NULL;
	thread->own_timers = calloc(program->nr_own_timers + 1, sizeof(*thread->own_timers));
	if (!thread->own_timers) {
		world->stopped = process->out_of_memory = true;
		return NULL;
	}
	thread->result = &run->threads[run->nr_threads++];
	thread->result->task = program;
	thread->starts_at = process->started_at + program->delay_ns;
	thread->cpus = thread->inherited_cpus = parent ? parent->cpus : NULL;
	thread->task = task_fork_named(world, OP_FORK_THREAD, thread_begin, program->name);
	thread->task->data = thread;
	return thread->task;
}

static void main_thread(struct world *world, struct task *self)
{
	struct process *process = world->context;
	const struct rtapp *rtapp = process->run->rtapp;

	process->started_at = world->now;
	for (const struct rtapp_task *program = rtapp->tasks; program; program = program->next) {
		for (uint32_t i = 0; i < program->instances; i++)
			thread_create(world, program, program->line);
	}
	task_run_children(world);
}

/* How many times its steps so far the workload will take in all, if it goes on like this. */
static double growth(const struct world *world)
{
	const struct process *process = world->context;
	const struct rtapp_run *run = process->run;
	double by_time = (double)world->end / (double)world->now, total = 0;

	for (uint32_t i = 0; i < run->nr_threads; i++) {
		const struct thread *thread = &process->threads[i];
		double steps = (double)thread->steps;

		if (thread->task)
			steps = MIN(steps * by_time, run->threads[i].task->steps_per_thread);
		total += steps;
	}
	return MAX(1, total / (double)(process->steps + 1));
}

static void run_within_limit(struct world *world, struct process *process)
{
	uint64_t limit = process->run->max_events;
	uint64_t interval = MIN(limit, EVENTS_PER_CHECK), next_check = interval;

	while (world_advance(world)) {
		uint64_t events = process->steps + world->nr_emitted;
		double expected;

		if (events <= next_check)
			continue;
		next_check = events + interval;
		expected = (double)events * growth(world);
		if (expected > (double)limit)
			process_fail(
				world, 0, HINT_SHORTEN,
				"at its pace so far, the workload needs %.2g simulated events; "
				"the limit is %.2g",
				expected, (double)limit);
	}
}

static const char *waits_for(const struct rtapp_step *step)
{
	switch (step->action) {
	case RTAPP_LOCK:
		return "the mutex";
	case RTAPP_BARRIER:
		return "the barrier";
	case RTAPP_SEM_WAIT:
		return "the semaphore";
	default:
		return "a resume or a signal of";
	}
}

/* With a duration, rt-app would sit out the rest of it. Without, it would hang. */
static void explain_standstill(struct world *world, struct process *process)
{
	const struct thread *thread = process->threads;
	struct rtapp_run *run = process->run;
	const struct rtapp_step *step;
	char parties[64] = "";

	while (!thread->blocked_in)
		thread++;
	step = thread->blocked_in;
	if (step->action == RTAPP_BARRIER)
		snprintf(parties, sizeof(parties),
			 ", which needs %" PRIu64 " threads, one per mention",
			 step->object->parties);
	snprintf(run->standstill, sizeof(run->standstill),
		 "no thread can run after %.3f s; \"%.48s\" waits in line %u for %s \"%.48s\"%s",
		 (double)world->now / SEC, thread->result->task->name, step->line, waits_for(step),
		 (step->action == RTAPP_LOCK ? step->mutex : step->object)->name, parties);
	if (run->duration_ns == RTAPP_FOREVER)
		process_fail(world, step->line, "Have another thread wake it, or set a duration.",
			     "deadlock: %s", run->standstill);
}

/* The threads that are left stop where they are. */
static void cut_short(struct world *world, struct process *process)
{
	struct rtapp_run *run = process->run;

	if (world->earliest[1] >> 32 == NEVER)
		explain_standstill(world, process);
	else if (run->duration_ns == RTAPP_FOREVER)
		process_fail(world, 0, HINT_SHORTEN, "the workload lasts more than %d seconds",
			     RTAPP_MAX_SECONDS);

	world->now = world->end;
	for (uint32_t id = 0; id < world->nr_cpus; id++)
		fair_charge(world, &world->cpus[id]);
	for (uint32_t i = 0; i < run->nr_threads; i++) {
		if (process->threads[i].task)
			run->threads[i].run_ns = process->threads[i].task->computed_ns;
	}
	world_emit(world, (struct op){ .type = OP_TIME });
}

static void run_process(struct world *world, struct process *process)
{
	const struct rtapp_run *run = process->run;

	for (uint32_t i = 0; i < run->rtapp->nr_objects; i++)
		STAILQ_INIT(&process->objects[i].waiters);
	world->context = process;
	world->end = run->duration_ns == RTAPP_FOREVER ? RTAPP_MAX_SECONDS * SEC : run->duration_ns;

	task_start(world, task_fork_named(world, OP_FORK_PROCESS, main_thread, "rt-app"));
	run_within_limit(world, process);
	if (world->nr_tasks && !world->stopped)
		cut_short(world, process);
}

bool rtapp_generate(struct machines *machines, void *context)
{
	struct rtapp_run *run = context;
	const struct workload_run machine = { .cpus = run->cpus, .seed = run->seed };
	size_t max_threads = run->rtapp->forks ? RTAPP_MAX_THREADS : run->rtapp->nr_instances;
	struct process process = {
		.run = run,
		.threads = calloc(max_threads, sizeof(struct thread)),
		.objects = calloc(run->rtapp->nr_objects, sizeof(struct object)),
	};
	struct world world;

	run->threads = calloc(max_threads, sizeof(*run->threads));
	process.out_of_memory = !world_init(&world, machines, &machine, 1 + max_threads) ||
				!process.threads || !process.objects || !run->threads;
	if (!process.out_of_memory) {
		run_process(&world, &process);
		for (uint32_t i = 0; i < run->nr_threads; i++)
			free(process.threads[i].own_timers);
	}
	world_destroy(&world);
	free(process.objects);
	free(process.threads);
	return !process.out_of_memory;
}
