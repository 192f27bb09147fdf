// SPDX-License-Identifier: GPL-2.0-only
/* Short loads of different kinds, whose traces the simulator is held to. They check nothing. */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/controls.h"
#include "lib/pipes.h"
#include "lib/support.h"
#include "lib/timers.h"

#define SYNOPSIS    "pools | unmap | timers | server | build"
#define MAX_THREADS 32
#define PAGE	    ((size_t)4096)

static void work(int64_t ns)
{
	spin_until(now(CLOCK_MONOTONIC) + ns);
}

static void rest(int64_t ns)
{
	sleep_until(now(CLOCK_MONOTONIC) + ns);
}

/* Each thread is given a seed of its own, which starts as its number. */
static void run_threads(int count, void *(*function)(void *))
{
	pthread_t threads[MAX_THREADS];
	unsigned int seeds[MAX_THREADS];

	for (int i = 0; i < count; i++) {
		seeds[i] = i;
		need(!pthread_create(&threads[i], NULL, function, &seeds[i]), "pthread_create");
	}
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static bool is_child(void)
{
	pid_t pid = fork();

	need(pid >= 0, "fork");
	return !pid;
}

static void reap(int children)
{
	while (children--)
		need(!wait_for_child(ANY_CHILD), "a child");
}

static void use_memory(size_t pages, int advice)
{
	size_t size = pages * PAGE;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	need(memory != MAP_FAILED, "mmap");
	memset(memory, 1, size);
	need(!madvise(memory, size, advice), "madvise");
	/* Freed pages can be reclaimed without swap, and reclaim flushes in batches. */
	if (advice == MADV_FREE)
		need(!madvise(memory, size, MADV_PAGEOUT), "madvise");
	memory[0] = 1;
	need(!munmap(memory, size), "munmap");
}

static void *pool_worker(void *seed)
{
	for (int i = 0; i < 6; i++) {
		work(rand_r(seed) % (600 * USEC));
		rest(rand_r(seed) % MSEC);
	}
	return NULL;
}

static void allow_cpus(int count)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	for (int cpu = 0; cpu < count; cpu++)
		CPU_SET(cpu, &set);
	need(!sched_setaffinity(0, sizeof(set), &set), "sched_setaffinity");
}

/* Pools come and go, in a process that is allowed on ever more CPUs. */
static void pools(void)
{
	const int sizes[] = { 1, 2, 8, 3, 16, 1, 5 };

	allow_cpus(1);
	if (!is_child()) {
		reap(1);
		return;
	}
	for (int cpus = 1; cpus <= cpu_count(); cpus++) {
		allow_cpus(cpus);
		for (int i = 0; i < ARRAY_SIZE(sizes); i++)
			run_threads(sizes[i], pool_worker);
	}
}

static void *unmapper(void *seed)
{
	for (int i = 0; i < 40; i++) {
		use_memory((size_t)1 << rand_r(seed) % 7, i % 4 ? MADV_DONTNEED : MADV_FREE);
		if (i % 3)
			work(100 * USEC);
		else
			rest(300 * USEC);
	}
	return NULL;
}

static void unmap(void)
{
	run_threads(6, unmapper);
}

/* Short sleeps under a time-out that keeps being pushed back. */
static void *sleeper(void *seed)
{
	int timeout = timer_open(CLOCK_MONOTONIC);

	for (int i = 0; i < 100; i++) {
		timer_arm(timeout, now(CLOCK_MONOTONIC) + 50 * MSEC);
		rest(50 * USEC + rand_r(seed) % (2 * MSEC));
		work(rand_r(seed) % (200 * USEC));
	}
	return NULL;
}

static void timers(void)
{
	run_threads(12, sleeper);
}

/* A client and its backend, which waits for each request with a time-out. */
static void connection(unsigned int seed)
{
	int requests[2], replies[2];
	bool backend;
	char byte = 0;

	need(!pipe(requests) && !pipe(replies), "pipe");
	backend = is_child();
	for (int i = 0; i < 120; i++) {
		if (backend) {
			poll(&(struct pollfd){ requests[0], POLLIN, 0 }, 1, 1000);
			pipe_receive(requests[0], &byte, 1);
			work(rand_r(&seed) % (400 * USEC));
			pipe_send(replies[1], &byte, 1);
		} else {
			pipe_send(requests[1], &byte, 1);
			pipe_receive(replies[0], &byte, 1);
		}
	}
	reap(!backend);
	_exit(0);
}

static void server(void)
{
	const int clients = 10;

	for (int i = 0; i < clients; i++) {
		if (is_child())
			connection(i);
	}
	reap(clients);
}

static void *compiler(void *seed)
{
	for (int i = 0; i < 5; i++) {
		use_memory(1 + rand_r(seed) % 48, MADV_DONTNEED);
		work(rand_r(seed) % (3 * MSEC));
	}
	return NULL;
}

/* As a parallel build: waves of busy, threaded processes of unequal priority. */
static void build(void)
{
	const int jobs = 4;

	for (int wave = 0; wave < 3; wave++) {
		for (int job = 0; job < jobs; job++) {
			if (!is_child())
				continue;
			need(!setpriority(PRIO_PROCESS, 0, 2 * job), "setpriority");
			run_threads(1 + 2 * job, compiler);
			_exit(0);
		}
		reap(jobs);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} loads[] = {
		{ "pools", pools },   { "unmap", unmap }, { "timers", timers },
		{ "server", server }, { "build", build },
	};

	for (int i = 0; argc == 2 && i < ARRAY_SIZE(loads); i++) {
		if (!strcmp(argv[1], loads[i].name)) {
			loads[i].run();
			return 0;
		}
	}
	usage(SYNOPSIS);
}
