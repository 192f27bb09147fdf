// SPDX-License-Identifier: GPL-2.0-only
/* The threads of one round, and the watch over them. */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <linux/minmax.h>

#include "stress.h"

/* With fewer possible CPUs, an mm never goes back from CPU mode to task mode. */
#define MIN_POSSIBLE_CPUS 4

/* The odds at a marked access: of taking interrupts, and of a nap on a site's first visit. */
#define INTERRUPT_ONE_IN 32
#define NAP_ONE_IN	 8
#define NR_SITE_COUNTS	 4093

/* Without one finished operation for this long, the machine hangs. */
#define HANG_SECONDS 30

struct cpu_thread {
	pthread_t id;
	unsigned int cpu;
	u64 seed;
	u64 reached[NR_STRESS_GOALS];
};

static struct {
	const struct stress_run *run;
	pthread_barrier_t start;
	s64 operations_left;
	unsigned int nr_stepping;
} this_round;

static __thread struct cpu_thread *self;
static __thread struct choices disturbances;

void stress_reached(enum stress_goal goal)
{
	self->reached[goal]++;
}

/*
 * Interrupts arrive, and other threads overtake, in the middle of operations. A
 * nap gets less likely with each visit to a site, so rare paths have their share.
 */
static void disturb(void)
{
	static __thread unsigned int visits[NR_SITE_COUNTS];
	uintptr_t site = (uintptr_t)__builtin_return_address(0);

	if (!self)
		return;
	if (one_in(&disturbances, INTERRUPT_ONE_IN))
		native_poll_interrupts_in_kernel();
	if (one_in(&disturbances, (u64)NAP_ONE_IN * ++visits[site % NR_SITE_COUNTS]))
		native_nap();
}

static void take_steps(struct choices *choices)
{
	while (__atomic_sub_fetch(&this_round.operations_left, 1, __ATOMIC_RELAXED) >= 0) {
		while (!env_first_violation() && !this_round.run->test->step(choices))
			;
	}

	/* Another CPU's last step may need this one's interrupts. */
	__atomic_sub_fetch(&this_round.nr_stepping, 1, __ATOMIC_RELEASE);
	while (__atomic_load_n(&this_round.nr_stepping, __ATOMIC_ACQUIRE))
		cpu_relax();
}

static void *cpu_main(void *arg)
{
	const struct stress_test *test = this_round.run->test;
	struct choices choices;

	self = arg;
	choices = choices_from_seed(self->seed);
	disturbances = choices_from_seed(choices_draw(&choices));
	layer_enter_cpu(self->cpu);
	pthread_barrier_wait(&this_round.start);

	take_steps(&choices);
	if (test->drain)
		test->drain();

	layer_leave_cpu();
	memcpy(self->reached, native_events, sizeof(native_events));
	return NULL;
}

/* Other threads may be stuck, so nothing is cleaned up. */
static void exit_on_violation(void)
{
	const struct env_violation *found = env_first_violation();

	if (!found)
		return;
	printf("%s: fail: %s: %s\n", this_round.run->test->name, found->invariant, found->detail);
	fflush(stdout);
	_exit(STRESS_FAIL);
}

static void join_or_exit(pthread_t thread)
{
	unsigned int seconds_stuck = 0;
	s64 last_left = INT64_MAX;

	for (;;) {
		struct timespec deadline;
		s64 left;

		clock_gettime(CLOCK_REALTIME, &deadline);
		deadline.tv_sec++;
		if (pthread_timedjoin_np(thread, NULL, &deadline) != ETIMEDOUT)
			return;

		left = __atomic_load_n(&this_round.operations_left, __ATOMIC_RELAXED);
		seconds_stuck = left == last_left ? seconds_stuck + 1 : 0;
		last_left = left;
		if (seconds_stuck == HANG_SECONDS)
			env_violation("PROGRESS", "no operation ended in %d seconds", HANG_SECONDS);
		exit_on_violation();
	}
}

static void start_or_exit(struct stress_run *run, struct cpu_thread *thread, unsigned int cpu)
{
	cpu_set_t pin;
	int error;

	CPU_ZERO(&pin);
	CPU_SET(run->pins[cpu], &pin);
	*thread = (struct cpu_thread){ .cpu = cpu, .seed = choices_draw(&run->seeds) };
	error = pthread_create(&thread->id, NULL, cpu_main, thread);
	if (!error)
		error = pthread_setaffinity_np(thread->id, sizeof(pin), &pin);
	if (error) {
		warnx("cannot start a thread on CPU %u: %s", run->pins[cpu], strerror(error));
		_exit(STRESS_ERROR);
	}
}

void stress_round(struct stress_run *run, u64 operations)
{
	static struct cpu_thread threads[STRESS_MAX_THREADS];

	this_round.run = run;
	this_round.operations_left = (s64)operations;
	this_round.nr_stepping = run->nr_threads;
	pthread_barrier_init(&this_round.start, NULL, run->nr_threads + 1);
	layer_leave_cpu();
	for (unsigned int cpu = 0; cpu < run->nr_threads; cpu++)
		start_or_exit(run, &threads[cpu], cpu);
	pthread_barrier_wait(&this_round.start);

	for (unsigned int cpu = 0; cpu < run->nr_threads; cpu++) {
		join_or_exit(threads[cpu].id);
		for (unsigned int goal = 0; goal < NR_STRESS_GOALS; goal++)
			run->reached[goal] += threads[cpu].reached[goal];
	}
	pthread_barrier_destroy(&this_round.start);
	run->operations += operations;

	exit_on_violation();
	if (run->test->check)
		run->test->check();
	exit_on_violation();
}

void stress_boot(const struct stress_run *run)
{
	if (env_boot(max_t(unsigned int, run->nr_threads, MIN_POSSIBLE_CPUS), 0))
		errx(STRESS_ERROR, "out of memory");
	for (unsigned int cpu = run->nr_threads; cpu < nr_cpu_ids; cpu++) {
		layer_enter_cpu(cpu);
		env_cpu_offline();
	}
	layer_enter_cpu(0);
	run->test->setup(run->nr_threads);
	native_disturb = disturb;
}
