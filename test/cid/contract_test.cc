// SPDX-License-Identifier: GPL-2.0-only
/* What old and new code both promise. This file is built against each. */
#include "cid_test.h"

using Contract = CidTest;

TEST_F(Contract, ALoneThreadKeepsZeroOnEveryCpu)
{
	boot(8);
	task_struct *t = spawn();

	for (unsigned int cpu : { 5, 2, 7, 0 })
		EXPECT_EQ(run(t, cpu), 0U);
	EXPECT_EQ(pool_of(t), first(1));
}

TEST_F(Contract, ThreadsOnHighCpusGetLowIds)
{
	boot(256);
	Tasks t = spawn_threads(4);

	for (unsigned int i = 0; i < 4; i++)
		EXPECT_EQ(run(t[i], 255 - i), i);
}

TEST_F(Contract, ProcessesHaveTheirOwnIds)
{
	boot(4);
	Tasks t = spawn_threads(2);

	EXPECT_EQ(run(t[0], 0), 0U);
	EXPECT_EQ(run(t[1], 1), 1U);
	EXPECT_EQ(run(clone(t[1], CLONE_KIND_PROCESS), 2), 0U);
}

TEST_F(Contract, OneCpuHasOneId)
{
	boot(1);
	Tasks t = spawn_threads(5);

	for (task_struct *thread : t)
		EXPECT_EQ(run(thread, 0), 0U);
	for (unsigned int i = 1; i < 5; i++)
		exit(t[i]);
	EXPECT_EQ(run(t[0], 0), 0U);
}

TEST_F(Contract, TheLargestMachineUsesEveryId)
{
	boot(4096);
	task_struct *leader = copy_process(nullptr, CLONE_KIND_PROCESS);
	Tasks t = { leader };
	Numbers ids;

	while (t.size() < 4100)
		t.push_back(copy_process(leader, CLONE_KIND_THREAD));
	for (unsigned int cpu = 0; cpu < 4096; cpu++) {
		run_on(cpu, t[cpu]);
		ids.insert(task_mm_cid(t[cpu]));
	}
	EXPECT_EQ(ids, first(4096));
	EXPECT_TRUE(cid_check_mm(leader->mm, t.data(), t.size()));

	while (t.size() > 1) {
		run_on(task_cpu(t.back()) ?: 1, t.back());
		do_exit();
		t.pop_back();
	}
	EXPECT_TRUE(cid_check_mm(leader->mm, t.data(), 1));
	EXPECT_EQ(pool_of(leader), first(1));
}

TEST_F(Contract, IdsStayBelowTheCountOfPossibleCpus)
{
	const Numbers cpus = { 0, 1, 2, 70 };
	Numbers ids;

	boot_with_cpus(cpus);
	Tasks t = spawn_threads(5);

	for (unsigned int cpu : cpus) {
		ids.insert(run(t.back(), cpu));
		t.pop_back();
	}
	EXPECT_EQ(ids, first(4));
}

TEST_F(Contract, ExecStartsAgainAtZero)
{
	boot(4);
	Tasks t = spawn_threads(2);

	run(t[0], 0);
	EXPECT_EQ(run(t[1], 1), 1U);
	exec(t[1]);
	EXPECT_NE(t[1]->mm, t[0]->mm);
	EXPECT_EQ(task_mm_cid(t[1]), 0U);
	EXPECT_EQ(pool_of(t[0]), first(1));
}

TEST_F(Contract, AFailedExecReturnsWithAnId)
{
	for (unsigned int threads : { 2, 3 }) {
		boot(2);
		Tasks t = spawn_threads(threads);

		run(t[0], 0);
		run(t[1], 1);
		fail_exec(t[1]);
		EXPECT_EQ(task_mm_cid(t[1]), 1U);
	}
}

TEST_F(Contract, AKernelThreadHasNoIdUntilItExecs)
{
	boot(2);
	task_struct *t = clone(nullptr, CLONE_KIND_KTHREAD);

	run(t, 1);
	set_affinity(t, { 1 });
	fail_exec(t);
	EXPECT_TRUE(cid_check_outsider(t));
	exec(t);
	EXPECT_EQ(task_mm_cid(t), 0U);
}

TEST_F(Contract, AnExitFreesTheIdForTheNextThread)
{
	boot(4);
	Tasks t = spawn_threads(3);

	for (unsigned int i = 0; i < 3; i++)
		run(t[i], i);
	exit(t[1]);
	EXPECT_EQ(pool_of(t[0]), Numbers({ 0, 2 }));
	EXPECT_EQ(run(clone(t[0]), 3), 1U);
}

TEST_F(Contract, AFailedAllocationChangesNothing)
{
	boot(2);
	task_struct *t = spawn();
	mm_struct *mm = t->mm;
	size_t live = env_live_allocations();

	run(t, 0);
	/* The task, the mm and the slots. */
	for (unsigned int nth = 1; nth <= 3; nth++) {
		env_fail_allocation(nth);
		EXPECT_EQ(copy_process(t, CLONE_KIND_PROCESS), nullptr);
	}
	for (unsigned int nth = 1; nth <= 2; nth++) {
		env_fail_allocation(nth);
		EXPECT_EQ(do_execve(false), -ENOMEM);
	}
	env_fail_allocation(1);
	EXPECT_EQ(copy_process(t, CLONE_KIND_THREAD), nullptr);
	EXPECT_EQ(env_live_allocations(), live);
	EXPECT_EQ(t->mm, mm);
	verify();
}

TEST_F(Contract, NothingIsLeaked)
{
	boot(4);
	task_struct *survivor = spawn();
	size_t live = env_live_allocations();

	churn(1, 500, 10);
	/* An idle CPU keeps the last mm that it ran. */
	for (unsigned int cpu = 0; cpu < 4; cpu++)
		run(survivor, cpu);
	EXPECT_EQ(env_live_allocations(), live);
}

TEST_F(Contract, RandomOperationsMatchTheReference)
{
	for (unsigned int cpus : { 1, 2, 3, 4, 6, 8, 13, 70 }) {
		SCOPED_TRACE(std::to_string(cpus) + " CPUs");
		boot(cpus);
		churn(cpus, 2500, std::min(2 * cpus + 2, 30U));
	}
}

TEST_F(Contract, RandomOperationsOnAPossibleMaskWithHoles)
{
	boot_with_cpus({ 1, 2, 5, 63, 64, 130 });
	churn(7, 2500, 14);
}

TEST_F(Contract, UserModeCheckSeesOnlyTheTasksThatItIsGiven)
{
	boot(2);
	Tasks t = spawn_threads(3);

	run(t[0], 0);
	run(t[1], 1);
	EXPECT_TRUE(cid_check_user_mode(t.data(), 2));
	/* The third has never run. */
	EXPECT_FALSE(cid_check_user_mode(t.data(), 3));
	EXPECT_EQ(take_violation(), "RANGE");
}
