// SPDX-License-Identifier: GPL-2.0-only
/* What an rt-app thread does. Waiters are woken in the order in which they came. */
#include "rtapp_thread.h"

#define DEFAULT_SLACK_NS (50 * USEC)

static void thread_continue(struct world *world, struct task *self);

static struct object *state_of(const struct world *world, const struct rtapp_object *object)
{
	const struct process *process = world->context;

	return &process->objects[object->index];
}

static void go_on(struct world *world)
{
	task_compute(world, 0, thread_continue);
}

static void sleep_until(struct world *world, int64_t time)
{
	task_sleep(world, time, DEFAULT_SLACK_NS, thread_continue);
}

static void wait_on(struct world *world, struct thread *thread, struct object *object,
		    const struct rtapp_step *step)
{
	thread->blocked_in = step;
	STAILQ_INSERT_TAIL(&object->waiters, thread, link);
	task_block(world, thread_continue);
}

/* Returns the thread, or NULL if none waits. */
static struct thread *wake_one(struct world *world, struct object *object)
{
	struct thread *first = STAILQ_FIRST(&object->waiters);

	if (first) {
		STAILQ_REMOVE_HEAD(&object->waiters, link);
		first->blocked_in = NULL;
		task_wake(world, first->task);
	}
	return first;
}

static void wake_all(struct world *world, struct object *object)
{
	while (wake_one(world, object))
		;
}

/* Follows the owners, each of which may be waiting for a mutex itself. */
static bool would_deadlock(const struct world *world, const struct thread *thread,
			   const struct thread *owner)
{
	while (owner != thread && owner->blocked_in && owner->blocked_in->action == RTAPP_LOCK)
		owner = state_of(world, owner->blocked_in->mutex)->owner;
	return owner == thread;
}

static void lock(struct world *world, struct thread *thread, const struct rtapp_step *step)
{
	struct object *mutex = state_of(world, step->mutex);

	if (!mutex->owner) {
		mutex->owner = thread;
		go_on(world);
	} else if (would_deadlock(world, thread, mutex->owner)) {
		process_fail(
			world, step->line,
			"Unlock each mutex before it is locked again, and lock them in one order.",
			"deadlock: \"%.48s\" locks \"%.48s\", which \"%.48s\" can never unlock",
			thread->result->task->name, step->mutex->name,
			mutex->owner->result->task->name);
	} else {
		wait_on(world, thread, mutex, step);
	}
}

/* As with glibc's default mutex, any thread may. */
static void unlock(struct world *world, const struct rtapp_step *step)
{
	struct object *mutex = state_of(world, step->mutex);

	mutex->owner = wake_one(world, mutex);
}

static void pass_barrier(struct world *world, struct thread *thread, const struct rtapp_step *step)
{
	struct object *barrier = state_of(world, step->object);

	if (++barrier->count < step->object->parties) {
		wait_on(world, thread, barrier, step);
		return;
	}
	barrier->count = 0;
	wake_all(world, barrier);
	go_on(world);
}

static void take_semaphore(struct world *world, struct thread *thread,
			   const struct rtapp_step *step)
{
	struct object *semaphore = state_of(world, step->object);

	if (!semaphore->count) {
		wait_on(world, thread, semaphore, step);
		return;
	}
	semaphore->count--;
	go_on(world);
}

static void post_semaphore(struct world *world, struct object *semaphore)
{
	if (!wake_one(world, semaphore))
		semaphore->count++;
}

static int64_t *timer_target(struct world *world, struct thread *thread,
			     const struct rtapp_step *step)
{
	struct rtapp_run *run = ((struct process *)world->context)->run;
	struct object *timer;

	if (step->object->kind == RTAPP_OWN_TIMER)
		return &thread->own_timers[step->object->index];
	timer = state_of(world, step->object);
	timer->owner = timer->owner ?: thread;
	if (timer->owner != thread && !run->shared_timer_line)
		run->shared_timer_line = step->line;
	return &timer->target;
}

static void await_period(struct world *world, struct thread *thread, const struct rtapp_step *step)
{
	int64_t *target = timer_target(world, thread, step);

	*target = (*target ?: thread->starts_at) + step->ns;
	if (*target > world->now) {
		sleep_until(world, *target);
		return;
	}
	if (!step->object->absolute)
		*target = world->now;
	go_on(world);
}

static void fork_thread(struct world *world, const struct rtapp_step *step)
{
	struct task *child = thread_create(world, step->object->task, step->line);

	if (!child)
		return;
	task_hand_to_parent(world, child);
	task_start(world, child);
}

/* The actions that neither take time nor can block. */
static void act_at_once(struct world *world, const struct rtapp_step *step)
{
	switch (step->action) {
	case RTAPP_UNLOCK:
		unlock(world, step);
		break;
	case RTAPP_SIGNAL:
		wake_one(world, state_of(world, step->object));
		break;
	case RTAPP_BROADCAST:
		wake_all(world, state_of(world, step->object));
		break;
	case RTAPP_SEM_POST:
		post_semaphore(world, state_of(world, step->object));
		break;
	case RTAPP_FORK:
		fork_thread(world, step);
		break;
	case RTAPP_YIELD:
		fair_yield(world);
		break;
	default:
		break;
	}
}

static void act(struct world *world, struct thread *thread, const struct rtapp_step *step)
{
	switch (step->action) {
	case RTAPP_RUN:
		task_compute(world, step->ns, thread_continue);
		break;
	case RTAPP_RUNTIME:
		task_spin(world, world->now + step->ns, thread_continue);
		break;
	case RTAPP_SLEEP:
		sleep_until(world, world->now + step->ns);
		break;
	case RTAPP_TIMER:
		await_period(world, thread, step);
		break;
	case RTAPP_LOCK:
		lock(world, thread, step);
		break;
	case RTAPP_WAIT:
		unlock(world, step);
		wait_on(world, thread, state_of(world, step->object), step);
		break;
	case RTAPP_BARRIER:
		pass_barrier(world, thread, step);
		break;
	case RTAPP_SEM_WAIT:
		take_semaphore(world, thread, step);
		break;
	default:
		act_at_once(world, step);
		go_on(world);
	}
}

/* Move on from the end of a phase or a pass. Returns false after the last pass. */
static bool find_phase(struct thread *thread)
{
	const struct rtapp_task *program = thread->result->task;

	if (thread->phase && thread->next_step == thread->phase->nr_steps) {
		thread->next_step = 0;
		if (++thread->phase_passes == thread->phase->loops) {
			thread->phase_passes = 0;
			thread->phase = thread->phase->next;
		}
	}
	if (thread->phase)
		return true;
	if ((int64_t)thread->result->passes == program->loops)
		return false;
	thread->result->passes++;
	thread->phase = program->phases;
	return true;
}

/* A thread none of whose CPUs the machine has may use them all. */
static const uint64_t *cpus_on_machine(struct world *world, const struct rtapp_cpus *cpus)
{
	struct process *process = world->context;
	uint64_t present = 0, missing = 0;

	for (size_t i = 0; cpus && i < WORKLOAD_MAX_CPUS / 64; i++) {
		present |= cpus->words[i] & world->all.words[i];
		missing |= cpus->words[i] & ~world->all.words[i];
	}
	if (missing && !process->run->missing_cpu_line)
		process->run->missing_cpu_line = cpus->line;
	return present ? cpus->words : world->all.words;
}

static void count_step(struct world *world, struct thread *thread, const struct rtapp_step *step)
{
	struct process *process = world->context;

	process->steps++;
	thread->steps++;
	thread->instant_steps = thread->last_step_at == world->now ? thread->instant_steps + 1 : 0;
	thread->last_step_at = world->now;
	if (thread->instant_steps > RTAPP_MAX_INSTANT_STEPS)
		process_fail(
			world, step->line,
			"Add a run, a sleep or a timer. mem, memrun and iorun take no time here.",
			"\"%.64s\" loops without taking time: %d steps in one instant",
			thread->result->task->name, RTAPP_MAX_INSTANT_STEPS);
}

static void thread_continue(struct world *world, struct task *self)
{
	struct thread *thread = self->data;
	const struct rtapp_cpus *cpus;
	const struct rtapp_step *step;

	if (!find_phase(thread)) {
		thread->result->run_ns = self->computed_ns;
		thread->task = NULL;
		task_exit(world, self);
		return;
	}
	cpus = thread->phase->cpus ?: thread->inherited_cpus;
	if (thread->cpus != cpus) {
		thread->cpus = cpus;
		task_set_affinity(world, cpus_on_machine(world, cpus), thread_continue);
		return;
	}
	step = &thread->phase->steps[thread->next_step++];
	count_step(world, thread, step);
	act(world, thread, step);
}

void thread_begin(struct world *world, struct task *self)
{
	const struct thread *thread = self->data;

	if (thread->starts_at > world->now)
		sleep_until(world, thread->starts_at);
	else
		go_on(world);
}
