/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A driver for either variant. It keeps its own record of who shares an mm, and
 * runs the validators after each operation.
 */
#ifndef TEST_CID_TEST_H
#define TEST_CID_TEST_H

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "choices.h"
#include "machine_test.h"

extern "C" {
#include <cid_hooks.h>
#include <cid_invariants.h>
}

using Tasks = std::vector<task_struct *>;
using Numbers = std::set<unsigned int>;

/* A plain account of one mm, which predicts every ID. Each variant's test defines one. */
class Reference {
public:
	virtual ~Reference() = default;
	virtual void join(task_struct *t, bool running) = 0;
	virtual void leave(task_struct *t) = 0;
	virtual void sched_in(task_struct *t) = 0;
	virtual void sched_out(task_struct *t) = 0;
	virtual unsigned int id_of(task_struct *t) = 0;
	virtual void check(mm_struct *mm) = 0;
	virtual void failed_exec(task_struct *t)
	{
	}
	virtual void affinity_changed(task_struct *t)
	{
	}
	virtual void migrating(task_struct *t, unsigned int to)
	{
	}
	virtual void work_ran()
	{
	}
	virtual void scanned()
	{
	}
};

std::unique_ptr<Reference> make_reference();

inline Numbers numbers_in(const cpumask *mask)
{
	Numbers numbers;
	unsigned int n;

	for_each_cpu(n, mask)
		numbers.insert(n);
	return numbers;
}

inline cpumask mask_of(const Numbers &cpus)
{
	cpumask mask = {};

	for (unsigned int cpu : cpus)
		__cpumask_set_cpu(cpu, &mask);
	return mask;
}

inline Numbers first(unsigned int count)
{
	Numbers numbers;

	while (numbers.size() < count)
		numbers.insert(numbers.size());
	return numbers;
}

inline unsigned int lowest_not_in(const Numbers &taken)
{
	unsigned int n = 0;

	while (taken.count(n))
		n++;
	return n;
}

inline Numbers pool_of(const task_struct *t)
{
	return numbers_in(&t->mm->cid_pool);
}

class CidTest : public MachineTest {
protected:
	struct Process {
		Tasks tasks; /* user workers too */
		std::unique_ptr<Reference> reference = make_reference();
	};

	std::map<mm_struct *, Process> processes;
	/* Off while a test sets up a state that no operation stops in. */
	bool checking = true;

	void boot(unsigned int nr_cpus, std::initializer_list<env_feature> without = {})
	{
		processes.clear();
		MachineTest::boot(nr_cpus, without);
	}

	void boot_with_cpus(const Numbers &cpus)
	{
		cpumask possible = mask_of(cpus);

		ASSERT_EQ(env_boot_mask(&possible, 0), 0);
	}

	/* A process that has not run yet, on @cpus or else on all. */
	task_struct *spawn(const Numbers &cpus = {})
	{
		task_struct parent = {};

		parent.cpus_mask = cpus.empty() ? *cpu_possible_mask : mask_of(cpus);
		return clone(&parent, CLONE_KIND_PROCESS);
	}

	task_struct *clone(task_struct *parent, clone_kind kind = CLONE_KIND_THREAD)
	{
		task_struct *t = copy_process(parent, kind);

		note_join(t, false);
		verify();
		return t;
	}

	Tasks spawn_threads(unsigned int count, const Numbers &cpus = {})
	{
		Tasks tasks = { spawn(cpus) };

		while (tasks.size() < count)
			tasks.push_back(clone(tasks[0]));
		return tasks;
	}

	/* Returns the ID that @t then reads. */
	unsigned int run(task_struct *t, unsigned int cpu)
	{
		EXPECT_TRUE(cpumask_test_cpu(cpu, &t->cpus_mask)) << "a fault of the test itself";
		if (task_cpu(t) != cpu) {
			stop(t);
			if (t->mm)
				reference(t).migrating(t, cpu);
		}
		switch_to(cpu, t);
		return task_mm_cid(t);
	}

	void stop(task_struct *t)
	{
		if (cid_task_runs(t))
			switch_to(task_cpu(t), cpu_rq(task_cpu(t))->idle);
	}

	/* On the CPU where @t last was, if that is allowed. */
	void make_current(task_struct *t)
	{
		bool allowed = cpumask_test_cpu(task_cpu(t), &t->cpus_mask);

		run(t, allowed ? task_cpu(t) : cpumask_first(&t->cpus_mask));
	}

	void exit(task_struct *t)
	{
		make_current(t);
		mm_struct *mm = t->mm;

		do_exit();
		note_leave(t, mm);
		EXPECT_TRUE(cid_check_outsider(t));
		stop(t);
		release_task(t);
	}

	void exec(task_struct *t)
	{
		make_current(t);
		mm_struct *mm = t->mm;

		if (mm)
			mmgrab(mm);
		EXPECT_EQ(do_execve(false), 0);
		note_leave(t, mm);
		if (mm)
			mmdrop(mm);
		note_join(t, true);
		verify();
	}

	void fail_exec(task_struct *t)
	{
		make_current(t);
		EXPECT_EQ(do_execve(true), -ENOEXEC);
		if (t->mm)
			reference(t).failed_exec(t);
		verify();
	}

	void set_affinity(task_struct *t, const Numbers &cpus)
	{
		cpumask mask = mask_of(cpus);

		set_cpus_allowed_ptr(t, &mask);
		if (t->mm)
			reference(t).affinity_changed(t);
		if (!cpus.count(task_cpu(t)))
			stop(t);
		verify();
	}

	void run_deferred_work()
	{
		sim_settle();
		for (auto &[mm, process] : processes)
			process.reference->work_ran();
		verify();
	}

	/* A tick on @cpu at @ms after boot, and the return to user mode. */
	void tick(unsigned int cpu, u64 ms)
	{
		u64 scans = count(EV_CID_SCAN);

		sim_now = ms * 1000000;
		layer_enter_cpu(cpu);
		local_irq_disable();
		sched_tick();
		local_irq_enable();
		syscall_exit_to_user_mode();
		if (count(EV_CID_SCAN) != scans)
			reference(current).scanned();
		verify();
	}

	Tasks members_of(mm_struct *mm)
	{
		Tasks members;

		for (task_struct *t : processes.at(mm).tasks) {
			if (!(t->flags & PF_USER_WORKER))
				members.push_back(t);
		}
		return members;
	}

	void verify()
	{
		if (!checking)
			return;
		for (auto &[mm, process] : processes) {
			Tasks members = members_of(mm);

			cid_check_mm(mm, members.data(), members.size());
			ASSERT_TRUE(no_violation());
			if (members.empty())
				continue;
			process.reference->check(mm);
			for (task_struct *t : members) {
				if (!cid_task_runs(t))
					continue;
				ASSERT_EQ(task_mm_cid(t), process.reference->id_of(t));
			}
		}
	}

	/* What the switches in @action cost. */
	template <typename Action> static env_costs switch_costs(Action action)
	{
		sim_counters.costs[ACCOUNT_CID_SWITCH] = {};
		action();
		return sim_counters.costs[ACCOUNT_CID_SWITCH];
	}

	/* Random operations on a population that swings between one task and @peak, then exits. */
	void churn(unsigned int seed, unsigned int steps, unsigned int peak)
	{
		SCOPED_TRACE("seed " + std::to_string(seed));
		churn(choices_from_seed(seed), steps, peak);
	}

	void churn(choices source, unsigned int steps, unsigned int peak)
	{
		Tasks tasks;
		bool growing = true;

		random = source;
		for (unsigned int step = 0; step < steps && choices_left(&random) && !HasFailure();
		     step++) {
			if (tasks.empty())
				tasks.push_back(spawn(random_cpus()));
			growing = tasks.size() <= 1 || (growing && tasks.size() < peak);
			random_operation(tasks, growing, step);
		}
		for (task_struct *t : tasks)
			exit(t);
	}

private:
	choices random = {};

	Reference &reference(task_struct *t)
	{
		return *processes.at(t->mm).reference;
	}

	void note_join(task_struct *t, bool running)
	{
		if (!t->mm)
			return;
		processes[t->mm].tasks.push_back(t);
		reference(t).join(t, running);
	}

	void note_leave(task_struct *t, mm_struct *mm)
	{
		if (!mm)
			return;
		Tasks &tasks = processes.at(mm).tasks;

		tasks.erase(std::find(tasks.begin(), tasks.end(), t));
		processes.at(mm).reference->leave(t);
		verify();
		if (tasks.empty())
			processes.erase(mm);
	}

	void switch_to(unsigned int cpu, task_struct *next)
	{
		task_struct *prev = cpu_rq(cpu)->curr;

		run_on(cpu, next);
		if (prev != next && prev->mm)
			reference(prev).sched_out(prev);
		if (prev != next && next->mm)
			reference(next).sched_in(next);
		verify();
	}

	unsigned int random_cpu(const cpumask *mask)
	{
		Numbers cpus = numbers_in(mask);

		return *std::next(cpus.begin(), choose(&random, cpus.size()));
	}

	Numbers random_cpus()
	{
		Numbers cpus;

		do
			cpus.insert(random_cpu(cpu_possible_mask));
		while (choose(&random, 3));
		return cpus;
	}

	void random_birth(Tasks &tasks, task_struct *parent)
	{
		static const clone_kind rare[] = { CLONE_KIND_PROCESS, CLONE_KIND_USER_WORKER,
						   CLONE_KIND_KTHREAD };
		unsigned int kind = choose(&random, 24);

		make_current(parent);
		tasks.push_back(clone(parent, kind < 3 ? rare[kind] : CLONE_KIND_THREAD));
	}

	void random_operation(Tasks &tasks, bool growing, unsigned int step)
	{
		size_t index = choose(&random, tasks.size());
		task_struct *t = tasks[index];
		bool user = !(t->flags & (PF_KTHREAD | PF_USER_WORKER));
		unsigned int roll = choose(&random, 100);

		if (roll < 50) {
			run(t, random_cpu(&t->cpus_mask));
		} else if (roll < 58) {
			stop(t);
		} else if (roll < 64) {
			set_affinity(t, random_cpus());
		} else if (roll < 67) {
			run_deferred_work();
		} else if (roll < 75) {
			tick(task_cpu(t), step * 5ULL);
		} else if (roll < 76 && !(t->flags & PF_USER_WORKER)) {
			exec(t);
		} else if (roll < 78 && user) {
			fail_exec(t);
		} else if (roll < (growing ? 95 : 81) && user) {
			random_birth(tasks, t);
		} else {
			exit(t);
			tasks.erase(tasks.begin() + index);
		}
	}
};

#endif /* TEST_CID_TEST_H */
