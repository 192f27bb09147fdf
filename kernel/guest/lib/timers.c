// SPDX-License-Identifier: GPL-2.0-only
#define _GNU_SOURCE
#include "timers.h"

#include <errno.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "controls.h"
#include "support.h"
#include "timer_list.h"

#define STORM_TIMERS 3000
#define BATCH	     16

static int64_t lateness(int64_t expiry)
{
	int64_t late = now(CLOCK_MONOTONIC) - expiry;

	if (late < 0)
		fail("a timer fired %lld ns early", (long long)-late);
	return late;
}

int64_t sleep_until(int64_t expiry)
{
	struct timespec time = to_timespec(expiry);

	errno = clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
	need(!errno, "clock_nanosleep");
	return lateness(expiry);
}

void spin_until(int64_t end)
{
	while (now(CLOCK_MONOTONIC) < end) {
		for (volatile int i = 0; i < 10000; i++)
			;
	}
}

int timer_open(clockid_t clock)
{
	int timer = timerfd_create(clock, TFD_CLOEXEC);

	need(timer >= 0, "timerfd_create");
	return timer;
}

void timer_arm(int timer, int64_t expiry)
{
	struct itimerspec setting = { .it_value = to_timespec(expiry) };

	need(!timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, NULL), "timerfd_settime");
}

bool timer_has_fired(int timer)
{
	struct pollfd fd = { .fd = timer, .events = POLLIN };

	need(poll(&fd, 1, 0) >= 0, "poll");
	return fd.revents;
}

void timer_wait(int timer, int64_t expiry)
{
	uint64_t firings;

	need(read(timer, &firings, sizeof(firings)) == sizeof(firings), "read a timer");
	lateness(expiry);
	if (firings != 1)
		fail("a timer fired %llu times", (unsigned long long)firings);
}

static void allow_many_files(void)
{
	struct rlimit limit;

	need(!getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
	limit.rlim_cur = limit.rlim_max;
	need(!setrlimit(RLIMIT_NOFILE, &limit), "setrlimit");
}

void timer_storm(int64_t spacing, bool busy)
{
	int timers[STORM_TIMERS];
	int64_t start, first;

	allow_many_files();
	start = now(CLOCK_MONOTONIC);
	for (int i = 0; i < STORM_TIMERS; i++) {
		timers[i] = timer_open(CLOCK_MONOTONIC);
		timer_arm(timers[i], start + HOUR + i);
	}
	/* That rehearsal shows how far ahead the storm must begin, for all to be queued by then. */
	first = now(CLOCK_MONOTONIC);
	first += first - start;
	for (int i = 0; i < STORM_TIMERS; i++)
		timer_arm(timers[i], first + i * spacing);

	if (busy)
		spin_until(first + STORM_TIMERS * spacing);
	for (int i = STORM_TIMERS - 1; i >= 0; i--) {
		timer_wait(timers[i], first + i * spacing);
		close(timers[i]);
	}
}

static void wander(struct worker *worker)
{
	if (worker->cpu == ANY_CPU)
		try_pin(random_below(worker, cpu_count()));
}

static long sleeper_round(struct worker *worker)
{
	int64_t before = now(CLOCK_MONOTONIC);

	wander(worker);
	if (now(CLOCK_MONOTONIC) < before)
		fail("CLOCK_MONOTONIC went backwards");
	for (int i = 0; i < BATCH; i++)
		sleep_until(now(CLOCK_MONOTONIC) + random_below(worker, 3 * MSEC));
	return BATCH;
}

const struct load sleeper_load = { .name = "sleeper", .round = sleeper_round };

static long restarter_round(struct worker *worker)
{
	int cancelled = timer_open(CLOCK_MONOTONIC);
	int64_t expiries[BATCH];
	int timers[BATCH];

	for (int i = 0; i < BATCH; i++)
		timers[i] = timer_open(CLOCK_MONOTONIC);
	for (int pass = 0; pass < 4; pass++) {
		timer_arm(cancelled, now(CLOCK_MONOTONIC) + MSEC);
		if (pass % 2)
			wander(worker);
		for (int i = 0; i < BATCH; i++) {
			expiries[i] = now(CLOCK_MONOTONIC) + random_below(worker, 10 * MSEC);
			timer_arm(timers[i], expiries[i]);
			expiries[i] += random_below(worker, 20 * USEC) - 10 * USEC;
			timer_arm(timers[i], expiries[i]);
		}
		timer_arm(cancelled, 0);
	}
	for (int i = 0; i < BATCH; i++) {
		timer_wait(timers[i], expiries[i]);
		close(timers[i]);
	}
	if (timer_has_fired(cancelled))
		fail("a cancelled timer fired");
	close(cancelled);
	return BATCH;
}

const struct load restarter_load = { .name = "restarter", .round = restarter_round };

static long hotplug_round(struct worker *worker)
{
	int cpu = 1 + worker->steps % (cpu_count() - 1);
	int distant = timer_open(CLOCK_MONOTONIC);
	int64_t expiries[BATCH], start;
	int timers[BATCH];

	/* From 1 ms to a quarter of a second: before, while and after the CPU goes. */
	pin(cpu);
	start = now(CLOCK_MONOTONIC);
	for (int i = 0; i < BATCH; i++) {
		timers[i] = timer_open(CLOCK_MONOTONIC);
		expiries[i] = start + (1 + i * i) * MSEC;
		timer_arm(timers[i], expiries[i]);
	}
	timer_arm(distant, start + HOUR);
	pin(0);
	set_cpu_online(cpu, false);
	for (int i = 0; i < BATCH; i++) {
		timer_wait(timers[i], expiries[i]);
		close(timers[i]);
	}
	if (timer_has_fired(distant))
		fail("a timer fired an hour early when CPU %d went offline", cpu);

	set_cpu_online(cpu, true);
	pin(cpu);
	start = now(CLOCK_MONOTONIC);
	timer_arm(distant, start + MSEC);
	timer_wait(distant, start + MSEC);
	close(distant);
	check_armed(cpu);
	return 1;
}

const struct load hotplug_load = { .name = "hotplug", .round = hotplug_round };

static long clock_setter_round(struct worker *worker)
{
	int64_t step = random_below(worker, 1000) * SEC;

	steer_clock(random_below(worker, 200001) - 100000);
	step_realtime(step);
	sleep_until(now(CLOCK_MONOTONIC) + 20 * MSEC);
	step_realtime(-step);
	steer_clock(0);
	sleep_until(now(CLOCK_MONOTONIC) + 5 * MSEC);
	return 1;
}

const struct load clock_setter_load = { .name = "clock setter", .round = clock_setter_round };

static long preemptions(void)
{
	struct rusage usage;

	need(!getrusage(RUSAGE_THREAD, &usage), "getrusage");
	return usage.ru_nivcsw;
}

static void deadline_hog_setup(struct worker *worker)
{
	set_deadline((2000 + random_below(worker, 1000)) * USEC, 10 * MSEC);
}

/* Only a throttle, or now and then another deadline task, takes the CPU from it. */
static long deadline_hog_round(struct worker *worker)
{
	long before = preemptions();

	(void)worker;
	spin_until(now(CLOCK_MONOTONIC) + 20 * MSEC);
	return preemptions() - before;
}

const struct load deadline_hog_load = {
	.name = "deadline hog",
	.setup = deadline_hog_setup,
	.round = deadline_hog_round,
};
