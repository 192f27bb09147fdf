// SPDX-License-Identifier: GPL-2.0-only
/*
 * The concurrency IDs' share of a context switch, a migration, a fork and an exit.
 * The loops call the scheduler's hooks alone. They leave out the runqueue lock and
 * the rest of those paths, which both arms have.
 */
#include <linux/minmax.h>

#include "loop_support.h"

#ifndef LINUX_TREE
#include <cid_hooks.h>

#define place_task(task, number) WRITE_ONCE((task)->cpu, number)

/* layer_enter_cpu() saves and restores a whole context, which takes longer than what is timed. */
static __always_inline void become_cpu(unsigned int cpu)
{
	this_context.cpu = cpu;
	this_context.percpu_offset = layer_percpu_offset(cpu);
	layer_set_current(cpu_rq(cpu)->curr);
}
#endif

/* For the switches. A process with more threads than this is in CPU mode. */
#define MACHINE_CPUS 8

/* The fewest with which a process can leave CPU mode again. */
#define CONFINED_CPUS 2

#define WRONG_MODE "the process is not in the mode that was to be timed"

/* 6.12 has no modes. */
#ifdef MM_CID_MODE_CPU
#define in_mode(mm, cpu_mode) \
	((mm)->mm_cid.mode == ((cpu_mode) ? MM_CID_MODE_CPU : MM_CID_MODE_TASK))
#elif !defined(in_mode)
#define in_mode(mm, cpu_mode) true
#endif

static unsigned int nr_members;

static __always_inline void switch_tasks(struct rq *rq, struct task_struct *prev,
					 struct task_struct *next)
{
	WRITE_ONCE(rq->curr, next);
	cid_hook_switch(rq, prev, next);
	layer_set_current(next);
	/* As the stack switch does, this keeps loads from leaving the loop. */
	barrier();
}

static void run_on(struct task_struct *task, unsigned int cpu)
{
	move_task(task, cpu);
	become_cpu(cpu);
	schedule_to(task);
	schedule_to(this_rq()->idle);
}

static struct task_struct *fork_on_first_cpu(struct task_struct *parent)
{
	struct task_struct *child;

	become_cpu(0);
	schedule_to(parent);
	child = new_thread(parent);
	schedule_to(this_rq()->idle);
	return child;
}

/* Each of its nr_members threads has run once. Returns false if out of memory. */
static bool start_process(struct task_struct *first_two[2])
{
	for (unsigned int i = 0; i < nr_members; i++) {
		struct task_struct *task = i ? fork_on_first_cpu(first_two[0]) :
					       new_process(MACHINE_CPUS);

		if (!task)
			return false;
		if (i < 2)
			first_two[i] = task;
		run_on(task, i % MACHINE_CPUS);
	}
	become_cpu(0);
	return true;
}

/* Switching */

static struct task_struct *ours[2], *others[2];
static struct task_struct *waiting;

static const char *setup_processes(unsigned int threads)
{
	nr_members = threads;
	if (env_boot(MACHINE_CPUS, 0) || !start_process(ours) || !start_process(others))
		return NO_MEMORY;
	schedule_to(ours[0]);
	return NULL;
}

static const char *setup_same_mm(unsigned int threads)
{
	const char *error = setup_processes(threads);

	if (error)
		return error;
	waiting = ours[1];
	move_task(waiting, 0);
	return NULL;
}

static const char *setup_other_mm(unsigned int threads)
{
	const char *error = setup_processes(threads);

	waiting = others[0];
	return error;
}

static const char *setup_idle(unsigned int threads)
{
	const char *error = setup_processes(threads);

	waiting = error ? NULL : cpu_rq(0)->idle;
	return error;
}

/* A test reads this function's disassembly. */
static void run_switch(uint64_t operations)
{
	struct task_struct *prev = current, *next = waiting;
	struct rq *rq = cpu_rq(0);

	while (operations--) {
		struct task_struct *leaving = prev;

		switch_tasks(rq, prev, next);
		prev = next;
		next = leaving;
	}
	waiting = next;
}

static const char *check_running(uint64_t operations, struct bench_outcome *outcome)
{
	if (!current->mm)
		run_switch(1);
	outcome->digest = raw_smp_processor_id() * 2 + (current == ours[0]);
	if (task_mm_cid(current) >= min(nr_members, (unsigned int)MACHINE_CPUS))
		return "the running task has no valid ID";
	return in_mode(current->mm, nr_members > MACHINE_CPUS) ? first_warning() : WRONG_MODE;
}

/* Migration: a thread goes back and forth between two CPUs that otherwise run another process. */

static const char *setup_migration(unsigned int threads)
{
	const char *error = setup_processes(threads);

	if (error)
		return error;
	become_cpu(1);
	schedule_to(others[1]);
	become_cpu(0);
	return NULL;
}

static void run_migration(uint64_t operations)
{
	struct task_struct *task = ours[0];
	unsigned int cpu = task_cpu(task);

	while (operations--) {
		switch_tasks(cpu_rq(cpu), task, others[cpu]);
		cid_hook_migrate_from(task);
		cpu ^= 1;
		place_task(task, cpu);
		cid_hook_migrate_to(cpu_rq(cpu), task);
		become_cpu(cpu);
		switch_tasks(cpu_rq(cpu), others[cpu], task);
	}
}

/*
 * Churn: a main thread on CPU 0 starts one thread for each CPU that the process may
 * use, which is one too many for task mode. Each runs on a CPU of its own, then they
 * all exit. The same task structs serve again, so no allocation is timed.
 */

static struct task_struct *main_thread, *workers[NR_CPUS];

static void run_workers(void)
{
	for (unsigned int cpu = 0; cpu < nr_members; cpu++) {
		become_cpu(cpu);
		switch_tasks(this_rq(), current, workers[cpu]);
	}
}

static void start_workers(void)
{
	for (unsigned int cpu = 0; cpu < nr_members; cpu++) {
		cid_hook_task_init(workers[cpu]);
		cid_hook_post_fork(workers[cpu]);
	}
	run_workers();
}

static void end_workers(void)
{
	for (unsigned int cpu = nr_members; cpu--;) {
		become_cpu(cpu);
		cid_hook_exit(workers[cpu]);
		switch_tasks(this_rq(), workers[cpu], cpu ? this_rq()->idle : main_thread);
	}
}

static const char *setup_churn(unsigned int cpus, unsigned int allowed)
{
	nr_members = allowed;
	if (env_boot(cpus, 0))
		return NO_MEMORY;
	main_thread = new_process(allowed);
	if (!main_thread)
		return NO_MEMORY;
	schedule_to(main_thread);
	for (unsigned int cpu = 0; cpu < allowed; cpu++) {
		workers[cpu] = new_thread(main_thread);
		if (!workers[cpu])
			return NO_MEMORY;
		place_task(workers[cpu], cpu);
	}
	run_workers();
	end_workers();
	return NULL;
}

static const char *setup_wave(unsigned int cpus)
{
	return setup_churn(cpus, cpus);
}

static const char *setup_confined(unsigned int cpus)
{
	return setup_churn(cpus, CONFINED_CPUS);
}

static void run_churn(uint64_t operations)
{
	while (operations--) {
		start_workers();
		end_workers();
	}
}

/* One more wave, stopped at its crest. */
static const char *check_churn(uint64_t operations, struct bench_outcome *outcome)
{
	cpumask_t taken = {};

	/* A design may keep a confined process in CPU mode. */
	if (nr_members > CONFINED_CPUS && !in_mode(main_thread->mm, false))
		return WRONG_MODE;
	start_workers();
	for (unsigned int cpu = 0; cpu < nr_members; cpu++) {
		unsigned int cid = task_mm_cid(workers[cpu]);

		if (cid >= nr_members || test_and_set_bit(cid, cpumask_bits(&taken)))
			return "the running threads' IDs are not distinct and low";
	}
	return in_mode(main_thread->mm, true) ? first_warning() : WRONG_MODE;
}

/*
 * Churn on real threads: each of two CPUs runs a thread of one process, which starts
 * a worker, runs it and sees it exit, again and again. So they fight over the mm's
 * locks and cache lines. An operation is one such life on each CPU.
 */

#define REAL_CPUS 2

static struct task_struct *parents[REAL_CPUS];

/* Lives, each on a cache line of its own. */
static struct {
	_Alignas(128) u64 asked;
	_Alignas(128) u64 done;
} second_cpu;

static __always_inline void switch_locked(struct task_struct *prev, struct task_struct *next)
{
	struct rq *rq = this_rq();

	raw_spin_rq_lock_irq(rq);
	switch_tasks(rq, prev, next);
	raw_spin_rq_unlock_irq(rq);
}

static void end_life(unsigned int cpu)
{
	switch_locked(parents[cpu], workers[cpu]);
	cid_hook_exit(workers[cpu]);
	switch_locked(workers[cpu], parents[cpu]);
}

static void live(unsigned int cpu, u64 lives)
{
	while (lives--) {
		cid_hook_task_init(workers[cpu]);
		cid_hook_post_fork(workers[cpu]);
		end_life(cpu);
	}
}

static const char *setup_threads(unsigned int allowed)
{
	nr_members = allowed;
	second_cpu.asked = second_cpu.done = 0;
	if (env_boot(MACHINE_CPUS, 0))
		return NO_MEMORY;
	parents[0] = new_process(allowed);
	parents[1] = parents[0] ? fork_on_first_cpu(parents[0]) : NULL;
	if (!parents[1])
		return NO_MEMORY;

	for (unsigned int cpu = REAL_CPUS; cpu--;) {
		move_task(parents[cpu], cpu);
		become_cpu(cpu);
		schedule_to(parents[cpu]);
		workers[cpu] = new_thread(parents[cpu]);
		if (!workers[cpu])
			return NO_MEMORY;
		place_task(workers[cpu], cpu);
		end_life(cpu);
	}
	return NULL;
}

static void serve_second_cpu(const bool *stop)
{
	become_cpu(1);
	while (!READ_ONCE(*stop)) {
		u64 asked = READ_ONCE(second_cpu.asked);

		if (asked == second_cpu.done) {
			cpu_relax();
			continue;
		}
		live(1, asked - second_cpu.done);
		/* Pairs with the acquire in run_threads(). */
		smp_store_release(&second_cpu.done, asked);
	}
}

/* It waits for the other CPU, so that an unfair lock gains nothing. */
static void run_threads(uint64_t operations)
{
	WRITE_ONCE(second_cpu.asked, second_cpu.asked + operations);
	live(0, operations);
	while (smp_load_acquire(&second_cpu.done) != second_cpu.asked)
		cpu_relax();
}

static const char *check_threads(uint64_t operations, struct bench_outcome *outcome)
{
	unsigned int first = task_mm_cid(parents[0]), second = task_mm_cid(parents[1]);

	outcome->digest = second_cpu.done;
	if (first == second || max(first, second) >= nr_members)
		return "the running threads' IDs are not distinct and low";
	return first_warning();
}

/*
 * The size is a process's threads for a switch, the machine's CPUs for churn, and the
 * CPUs that the process may use on real threads. In a tree, the loops in which one thread
 * plays several CPUs are a module of their own.
 */
static const struct bench_loop loops[] = {
#ifndef WITHOUT_OWN_CPUS
	{ "cid/switch/task-mode/same-mm", 2, setup_same_mm, run_switch, check_running },
	{ "cid/switch/task-mode/other-mm", 2, setup_other_mm, run_switch, check_running },
	{ "cid/switch/task-mode/idle", 2, setup_idle, run_switch, check_running },
	{ "cid/switch/cpu-mode/same-mm", 32, setup_same_mm, run_switch, check_running },
	{ "cid/switch/cpu-mode/other-mm", 32, setup_other_mm, run_switch, check_running },
#endif
#ifndef WITHOUT_PLAYED_CPUS
	{ "cid/switch/task-mode/migration", 2, setup_migration, run_migration, check_running },
	{ "cid/switch/cpu-mode/migration", 32, setup_migration, run_migration, check_running },
	{ "cid/churn/wave/8", 8, setup_wave, run_churn, check_churn },
	{ "cid/churn/wave/64", 64, setup_wave, run_churn, check_churn },
	{ "cid/churn/wave/512", 512, setup_wave, run_churn, check_churn },
	{ "cid/churn/wave/4096", 4096, setup_wave, run_churn, check_churn },
	{ "cid/churn/confined/8", 8, setup_confined, run_churn, check_churn },
	{ "cid/churn/confined/64", 64, setup_confined, run_churn, check_churn },
	{ "cid/churn/confined/512", 512, setup_confined, run_churn, check_churn },
	{ "cid/churn/confined/4096", 4096, setup_confined, run_churn, check_churn },
#endif
#ifndef WITHOUT_OWN_CPUS
	{ "cid/churn/threads/free", MACHINE_CPUS, setup_threads, run_threads, check_threads,
	  serve_second_cpu },
	{ "cid/churn/threads/confined", CONFINED_CPUS, setup_threads, run_threads, check_threads,
	  serve_second_cpu },
#endif
	{},
};

BENCH_MODULE(.loops = loops, .teardown = env_shutdown);
