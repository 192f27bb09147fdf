// SPDX-License-Identifier: GPL-2.0-only
#include "owner_reference.h"

namespace {

constexpr unsigned int TRANSIT = MM_CID_TRANSIT, ONCPU = MM_CID_ONCPU, UNSET = MM_CID_UNSET;

unsigned int word(const task_struct *t)
{
	return t->mm_cid.cid;
}

unsigned int slot(const task_struct *t, unsigned int cpu)
{
	return per_cpu_ptr(t->mm->mm_cid.pcpu, cpu)->cid;
}

mm_mm_cid &state(const task_struct *t)
{
	return t->mm->mm_cid;
}

class MmCid : public CidTest {
protected:
	/* In CPU mode, CPU n owns ID n for each of @cpus, and nothing runs. */
	Tasks fill_cpus(unsigned int threads, unsigned int cpus, const Numbers &allowed = {})
	{
		Tasks t = spawn_threads(threads, allowed);

		for (unsigned int cpu = 0; cpu < cpus; cpu++)
			run(t[0], cpu);
		stop(t[0]);
		return t;
	}

	void shrink(Tasks &t, size_t count)
	{
		for (; t.size() > count; t.pop_back())
			exit(t.back());
	}

	/* One thread plays every CPU here, so stand in for a walker that was preempted at once. */
	void begin_walk(task_struct *t, unsigned int mode, unsigned int pcpu_thrs)
	{
		checking = false;
		state(t).mode = mode;
		state(t).pcpu_thrs = pcpu_thrs;
	}

	/* The work finishes whatever change of mode it finds begun. */
	void finish_walk(const Tasks &t)
	{
		mm_struct *mm = t[0]->mm;

		EXPECT_TRUE(cid_check_pure(mm, t.data(), t.size()));
		EXPECT_TRUE(cid_check_owner(mm, t.data(), t.size()));
		schedule_work(&mm->mm_cid.work);
		sim_settle();
		EXPECT_TRUE(cid_check_mm(mm, t.data(), t.size()));
	}

	/* Two threads in CPU mode on one CPU of eight, just allowed on them all. */
	Tasks defer_a_change()
	{
		boot(8);
		Tasks t = fill_cpus(2, 1, { 0 });

		set_affinity(t[1], first(8));
		EXPECT_EQ(state(t[0]).mode, MM_CID_MODE_CPU);
		EXPECT_TRUE(state(t[0]).update_deferred);
		return t;
	}

	void expect_free_switches(const Tasks &t, unsigned int cpus)
	{
		auto shuffle = [&] {
			for (unsigned int i = 0; i < 100; i++)
				run(t[i % t.size()], i / 3 % cpus);
		};

		shuffle();
		env_costs costs = switch_costs(shuffle);

		EXPECT_EQ(costs.atomics, 0U);
		EXPECT_EQ(costs.barriers, 0U);
		EXPECT_EQ(costs.locks, 0U);
		EXPECT_EQ(costs.line_transfers, 0U);
	}
};

} // namespace

std::unique_ptr<Reference> make_reference()
{
	return std::make_unique<OwnerReference>();
}

TEST_F(MmCid, ThresholdTable)
{
	constexpr unsigned int NEVER = 0;
	const struct {
		unsigned int possible, allowed, max_cids, cpu_mode_at, pcpu_thrs, back_at;
	} rows[] = {
		{ 1, 1, 1, 2, 1, NEVER },
		{ 2, 2, 2, 3, 1, NEVER },
		{ 3, 3, 3, 4, 1, NEVER },
		{ 4, 1, 1, 2, 1, NEVER },
		{ 4, 2, 2, 3, 1, NEVER },
		{ 4, 4, 4, 5, 2, 1 },
		{ 6, 6, 6, 7, 3, 2 },
		{ 8, 4, 5, 6, 1, NEVER }, /* the most CPUs that count as few */
		{ 8, 5, 6, 7, 4, 3 },
		{ 8, 8, 8, 9, 4, 3 },
		{ 64, 8, 10, 11, 6, 5 },
		{ 256, 256, 256, 257, 128, 127 },
	};

	for (const auto &row : rows) {
		SCOPED_TRACE(std::to_string(row.allowed) + " of " + std::to_string(row.possible));
		boot(row.possible);
		Tasks t = spawn_threads(1, first(row.allowed));

		while (state(t[0]).mode == MM_CID_MODE_TASK && t.size() < 300)
			t.push_back(clone(t[0]));
		EXPECT_EQ(t.size(), row.cpu_mode_at);
		EXPECT_EQ(state(t[0]).max_cids, row.max_cids);
		EXPECT_EQ(state(t[0]).pcpu_thrs, row.pcpu_thrs);

		while (state(t[0]).mode == MM_CID_MODE_CPU && t.size() > 1)
			shrink(t, t.size() - 1);
		EXPECT_EQ(state(t[0]).mode == MM_CID_MODE_TASK ? t.size() : NEVER, row.back_at);
		EXPECT_EQ(count(EV_CID_TO_CPU), 1U);
		EXPECT_EQ(count(EV_CID_TO_TASK), row.back_at == NEVER ? 0U : 1U);
	}
}

TEST_F(MmCid, InTaskModeAnIdFollowsItsTask)
{
	boot(4);
	Tasks t = spawn_threads(3);

	EXPECT_EQ(word(t[2]), 2U);
	EXPECT_EQ(run(t[2], 0), 2U);
	EXPECT_EQ(run(t[1], 0), 1U);
	EXPECT_EQ(run(t[2], 3), 2U);
	EXPECT_EQ(slot(t[2], 3), 0U) << "the switch has no need of the slot";
}

TEST_F(MmCid, InCpuModeAnIdStaysWithItsCpu)
{
	boot(2);
	Tasks t = fill_cpus(3, 2);

	EXPECT_EQ(word(clone(t[0])), UNSET);
	for (task_struct *thread : t) {
		EXPECT_EQ(run(thread, 1), 1U);
		EXPECT_EQ(word(thread), 1 | ONCPU);
		EXPECT_EQ(run(thread, 0), 0U);
	}
	exit(t[2]);
	EXPECT_EQ(slot(t[0], 0), 0 | ONCPU);
	EXPECT_EQ(pool_of(t[0]), first(2));
}

TEST_F(MmCid, SettledSwitchesCostNothing)
{
	boot(4);
	expect_free_switches(spawn_threads(4), 4);
	expect_free_switches(spawn_threads(7), 4);
}

TEST_F(MmCid, ACpusFirstIdCostsOneAtomic)
{
	boot(2);
	Tasks t = spawn_threads(3);

	EXPECT_EQ(switch_costs([&] { run(t[0], 1); }).atomics, 1U);
}

TEST_F(MmCid, AHighIdIsTradedForALowOne)
{
	for (bool converge : { true, false }) {
		converge ? boot(8) : boot(8, { FEAT_CID_CONVERGE });
		Tasks t = spawn_threads(4);

		run(t[3], 1);
		for (unsigned int i = 0; i < 3; i++)
			exit(t[i]);
		EXPECT_EQ(task_mm_cid(t[3]), 3U);
		EXPECT_EQ(run(t[3], 2), converge ? 0U : 3U);
	}
}

TEST_F(MmCid, ACpuKeepsAHighIdWhileIdleCpusHoldTheLowOnes)
{
	boot(8);
	Tasks t = fill_cpus(9, 8);

	shrink(t, 4);
	EXPECT_EQ(state(t[0]).max_cids, 5U);
	EXPECT_EQ(run(t[0], 7), 7U);
}

TEST_F(MmCid, TheTaskWalkLeavesIdsOnlyWithRunningTasks)
{
	boot(3);
	Tasks t = spawn_threads(3);

	run(t[2], 2);
	run(t[0], 0);
	EXPECT_EQ(word(clone(t[0])), UNSET);
	EXPECT_EQ(word(t[0]), 0 | TRANSIT);
	EXPECT_EQ(word(t[1]), UNSET);
	EXPECT_EQ(word(t[2]), 2 | TRANSIT);
	EXPECT_EQ(slot(t[2], 2), 2 | TRANSIT);
	EXPECT_EQ(pool_of(t[0]), Numbers({ 0, 2 }));
	EXPECT_EQ(sim_counters.costs[ACCOUNT_CID_UPKEEP].barriers, 1U);
}

TEST_F(MmCid, TheCpuWalkLeavesIdsOnlyWithRunningTasks)
{
	boot(6);
	Tasks t = fill_cpus(7, 6);

	shrink(t, 3);
	run(t[0], 1);
	run(spawn(), 2);
	run(clone(t[0], CLONE_KIND_USER_WORKER), 3);
	layer_enter_cpu(5);
	env_cpu_offline();
	shrink(t, 2);
	EXPECT_EQ(state(t[0]).mode, MM_CID_MODE_TASK);
	EXPECT_EQ(word(t[0]), 1 | TRANSIT);
	EXPECT_EQ(pool_of(t[0]), Numbers({ 1 }));

	stop(t[0]);
	EXPECT_EQ(word(t[0]), 1U);
	EXPECT_EQ(run(t[1], 4), 0U);
}

TEST_F(MmCid, SchedOutKeepsATransitIdOnceTheWalkHasEnded)
{
	for (bool keep : { true, false }) {
		keep ? boot(2) : boot(2, { FEAT_CID_KEEP_TRANSIT });
		Tasks t = spawn_threads(2);

		run(t[1], 0);
		clone(t[1]);
		EXPECT_EQ(switch_costs([&] { stop(t[1]); }).atomics, keep ? 0U : 1U);
		EXPECT_EQ(word(t[1]), keep ? 1 | ONCPU : UNSET);
		EXPECT_EQ(pool_of(t[1]).size(), keep ? 1U : 0U);
	}
}

TEST_F(MmCid, SchedOutFreesAHighTransitId)
{
	boot(4);
	Tasks t = fill_cpus(5, 4);

	run(t[0], 3);
	shrink(t, 1);
	EXPECT_EQ(word(t[0]), 3 | TRANSIT);
	stop(t[0]);
	EXPECT_EQ(word(t[0]), UNSET);
	EXPECT_EQ(run(t[0], 3), 0U);
}

TEST_F(MmCid, ATaskThatKeepsRunningKeepsItsIdAcrossModes)
{
	boot(4);
	Tasks t = spawn_threads(2);

	std::swap(t[0], t[1]);
	run(t[0], 3);
	layer_enter_cpu(0);
	for (int round = 0; round < 2; round++) {
		while (t.size() < 5)
			t.push_back(clone(t[0]));
		shrink(t, 1);
	}
	EXPECT_EQ(count(EV_CID_TO_TASK), 2U);
	EXPECT_EQ(word(t[0]), 1 | TRANSIT);
}

TEST_F(MmCid, DuringTheTaskWalkNoCpuKeepsAnId)
{
	boot(3);
	Tasks t = spawn_threads(3);

	begin_walk(t[0], MM_CID_MODE_TO_CPU, 1);
	/* A CPU that kept the ID would leave none for the next. */
	for (unsigned int cpu = 0; cpu < 3; cpu++) {
		run(t[2], cpu);
		EXPECT_EQ(word(t[2]), 2 | TRANSIT);
	}
	stop(t[2]);
	EXPECT_EQ(word(t[2]), UNSET);
	EXPECT_EQ(pool_of(t[0]), first(2));
	/* The fast path still applies to a task that the walk has not reached. */
	run(t[1], 1);
	finish_walk(t);
	EXPECT_EQ(state(t[0]).mode, MM_CID_MODE_CPU);
	EXPECT_EQ(pool_of(t[0]), Numbers({ 1 }));
}

TEST_F(MmCid, DuringTheCpuWalkNoTaskKeepsAnId)
{
	boot(3);
	Tasks t = fill_cpus(4, 3);

	shrink(t, 3);
	begin_walk(t[0], MM_CID_MODE_TO_TASK, 0);
	/* A task that kept the ID would leave none for the next. */
	for (task_struct *thread : t) {
		run(thread, 1);
		EXPECT_EQ(word(thread), 1 | TRANSIT);
	}
	EXPECT_EQ(word(t[0]), UNSET);
	finish_walk(t);
	EXPECT_EQ(state(t[0]).mode, MM_CID_MODE_TASK);
	EXPECT_EQ(pool_of(t[0]), Numbers({ 1 }));
}

TEST_F(MmCid, TheAllowedSetOnlyGrows)
{
	boot(8);
	Tasks t = spawn_threads(2, { 2, 3 });

	set_affinity(t[0], { 5 });
	set_affinity(t[1], { 5 });
	EXPECT_EQ(numbers_in(&t[0]->mm->cid_cpus_allowed), Numbers({ 2, 3, 5 }));
	exec(t[1]);
	EXPECT_EQ(numbers_in(&t[1]->mm->cid_cpus_allowed), Numbers({ 5 }));
}

TEST_F(MmCid, UserWorkersStayOut)
{
	boot(8);
	task_struct *t = spawn({ 0, 1 });
	task_struct *worker = clone(t, CLONE_KIND_USER_WORKER);

	set_affinity(worker, first(8));
	run(worker, 6);
	EXPECT_TRUE(cid_check_outsider(worker));
	EXPECT_EQ(state(t).nr_cpus_allowed, 2U);
	EXPECT_EQ(word(clone(t)), 1U);
	exit(worker);
	EXPECT_EQ(state(t).users, 2U);
}

TEST_F(MmCid, AnAffinityChangeLeavesTheModeToTheWork)
{
	Tasks t = defer_a_change();

	run_deferred_work();
	EXPECT_EQ(state(t[0]).mode, MM_CID_MODE_TASK);
	EXPECT_EQ(count(EV_CID_DEFERRED), 1U);
}

TEST_F(MmCid, ACpuOutsideTheAllowedSetNeverOwnsAnId)
{
	boot(8);
	Tasks t = spawn_threads(9, first(7));
	cpumask affinity = t[0]->cpus_mask;

	/* As Linux moves a deadline task whose CPUs are offline: its affinity stays as it is. */
	checking = false;
	cpumask_set_cpu(7, &t[0]->cpus_mask);
	run(t[0], 7);
	EXPECT_EQ(word(t[0]), 0 | TRANSIT);
	stop(t[0]);
	t[0]->cpus_mask = affinity;

	shrink(t, 3);
	EXPECT_EQ(state(t[0]).mode, MM_CID_MODE_TASK);
	EXPECT_EQ(pool_of(t[0]), Numbers());
}

TEST_F(MmCid, AJoinOrALeaveDoesTheDeferredChangeFirst)
{
	for (bool join : { true, false }) {
		Tasks t = defer_a_change();

		if (join)
			EXPECT_EQ(run(clone(t[1]), 1), 0U);
		else
			exit(t[1]);
		EXPECT_EQ(state(t[0]).mode, MM_CID_MODE_TASK);
		run_deferred_work();
		EXPECT_EQ(count(EV_CID_TO_TASK), 1U);
		EXPECT_EQ(count(EV_CID_DEFERRED), 0U);
	}
}

TEST_F(MmCid, TheLastLeaveCancelsTheWork)
{
	Tasks t = defer_a_change();

	exit(t[1]);
	EXPECT_NE(state(t[0]).irq_work.flags.counter, 0);
	exit(t[0]);
	EXPECT_FALSE(env_work_pending());
}

TEST_F(MmCid, AFailedExecKeepsTheMembership)
{
	boot(2);
	Tasks t = spawn_threads(2);

	run(t[1], 1);
	exit(t[0]);
	fail_exec(t[1]);
	EXPECT_EQ(word(t[1]), 1U);
}

TEST_F(MmCid, TheSlotsAreFreedWithTheMm)
{
	boot(1);
	task_struct *t = spawn();
	void *slots = state(t).pcpu;

	exec(t);
	EXPECT_EQ(state(spawn()).pcpu, slots);
}

TEST_F(MmCid, WithoutHysteresisTheModeFollowsTheAllowedCpus)
{
	boot(2, { FEAT_CID_HYSTERESIS });
	Tasks t = spawn_threads(3);

	EXPECT_EQ(state(t[0]).pcpu_thrs, 3U);
	shrink(t, 2);
	EXPECT_EQ(state(t[0]).mode, MM_CID_MODE_TASK);
}

TEST_F(MmCid, RandomOperationsReachEveryChangeOfMode)
{
	boot(16);
	churn(3, 6000, 24);
	EXPECT_GT(count(EV_CID_TO_CPU), 10U);
	EXPECT_GT(count(EV_CID_TO_TASK), 10U);
	EXPECT_GT(count(EV_CID_DEFERRED), 0U);
}

TEST_F(MmCid, RandomOperationsWithEachFeatureOff)
{
	for (env_feature off : { FEAT_CID_CONVERGE, FEAT_CID_KEEP_TRANSIT, FEAT_CID_HYSTERESIS }) {
		for (unsigned int cpus : { 4, 8 }) {
			SCOPED_TRACE("feature " + std::to_string(off));
			boot(cpus, { off });
			churn(cpus + off, 2500, 2 * cpus + 2);
			EXPECT_GT(count(EV_CID_TO_TASK), 0U);
		}
	}
}
