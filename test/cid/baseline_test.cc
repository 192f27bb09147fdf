// SPDX-License-Identifier: GPL-2.0-only
#include "cid_test.h"

namespace {

class LazyReference : public Reference {
public:
	void join(task_struct *t, bool is_running) override
	{
		users++;
		if (is_running)
			sched_in(t);
	}

	void leave(task_struct *t) override
	{
		users--;
		busy.erase(t->cpu);
		slots.erase(t->cpu);
		last.erase(t);
	}

	void failed_exec(task_struct *t) override
	{
		leave(t);
		join(t, true);
	}

	void sched_in(task_struct *t) override
	{
		if (!slots.count(t->cpu))
			slots.insert({ t->cpu, { lowest_not_in(pool()), 0, false } });
		slots[t->cpu].used = clock(t->cpu);
		last[t] = slots[t->cpu].id;
		busy.insert(t->cpu);
	}

	void sched_out(task_struct *t) override
	{
		slots[t->cpu].used = clock(t->cpu);
		if (slots[t->cpu].marked)
			slots.erase(t->cpu);
		busy.erase(t->cpu);
	}

	void migrating(task_struct *t, unsigned int to) override
	{
		auto from = slots.find(t->cpu);

		if (slots.count(to) && users >= t->nr_cpus_allowed)
			return;
		if (from == slots.end() || from->second.marked || !last.count(t) ||
		    from->second.id != last[t])
			return;
		if (busy.count(t->cpu)) {
			last.erase(t);
			return;
		}
		slots.insert({ to, { last[t], clock(to), false } });
		slots.erase(from);
	}

	void scanned() override
	{
		for (auto [cpu, slot] : Slots(slots)) {
			if (busy.count(cpu))
				slots[cpu].used = clock(cpu);
			else if (clock(cpu) - slot.used >= 100000000)
				slots.erase(cpu);
		}
		size_t weight = slots.size();

		for (auto [cpu, slot] : Slots(slots)) {
			if (slot.id >= weight && busy.count(cpu))
				slots[cpu].marked = true;
			else if (slot.id >= weight)
				slots.erase(cpu);
		}
	}

	unsigned int id_of(task_struct *t) override
	{
		return slots.at(t->cpu).id;
	}

	void check(mm_struct *mm) override
	{
		ASSERT_EQ(numbers_in(&mm->cid_pool), pool());
	}

private:
	struct Slot {
		unsigned int id;
		u64 used;
		bool marked;
	};
	using Slots = std::map<unsigned int, Slot>;

	Slots slots;
	Numbers busy;
	std::map<task_struct *, unsigned int> last;
	int users = 0;

	static u64 clock(unsigned int cpu)
	{
		return cpu_rq(cpu)->clock;
	}

	Numbers pool()
	{
		Numbers ids;

		for (const auto &[cpu, slot] : slots)
			ids.insert(slot.id);
		return ids;
	}
};

unsigned int &slot(const task_struct *t, unsigned int cpu)
{
	return per_cpu_ptr(t->mm->pcpu_cid, cpu)->cid;
}

class Baseline : public CidTest {
protected:
	/* Thread n runs on CPU n with ID n, and the first scan is due at 100 ms. */
	Tasks start(unsigned int cpus, unsigned int threads)
	{
		boot(cpus);
		Tasks t = { spawn() };

		run(t[0], 0);
		while (t.size() < threads)
			t.push_back(clone(t[0]));
		for (unsigned int cpu = 1; cpu < threads; cpu++)
			run(t[cpu], cpu);
		return t;
	}

	template <typename T, typename V> static std::string with(Tasks &t, T &field, V value)
	{
		T saved = field;

		field = value;
		EXPECT_FALSE(cid_check_mm(t[0]->mm, t.data(), t.size()));
		field = saved;
		return take_violation();
	}
};

} // namespace

std::unique_ptr<Reference> make_reference()
{
	return std::make_unique<LazyReference>();
}

TEST_F(Baseline, ACpuKeepsItsIdAndLendsItToAnyThread)
{
	Tasks t = start(4, 2);

	stop(t[1]);
	EXPECT_EQ(t[1]->mm_cid, MM_CID_NONE);
	EXPECT_EQ(slot(t[1], 1), 1 | MM_CID_VALID);
	EXPECT_EQ(run(clone(t[0]), 1), 1U);
	EXPECT_EQ(run(clone(t[0], CLONE_KIND_USER_WORKER), 2), 2U);
}

TEST_F(Baseline, OnlyASwitchFromKernelToUserPaysForABarrier)
{
	Tasks t = start(1, 1);
	task_struct *sibling = clone(t[0]), *stranger = spawn();
	task_struct *kthread = clone(nullptr, CLONE_KIND_KTHREAD);

	run(stranger, 0);
	env_costs costs = switch_costs([&] {
		for (task_struct *next : { t[0], sibling, stranger, kthread, cpu_rq(0)->idle })
			run(next, 0);
	});

	EXPECT_EQ(costs.atomics + costs.barriers + costs.locks, 0U);
	costs = switch_costs([&] { run(t[0], 0); });
	EXPECT_EQ(costs.barriers, 1U);
	EXPECT_EQ(costs.atomics + costs.locks, 0U);
}

TEST_F(Baseline, AMigrationHandsTheIdOverWithTwoAtomics)
{
	Tasks t = start(4, 2);

	sim_counters.costs[ACCOUNT_CID_UPKEEP] = {};
	EXPECT_EQ(run(t[1], 3), 1U);
	EXPECT_EQ(slot(t[1], 1), MM_CID_EMPTY);
	EXPECT_EQ(sim_counters.costs[ACCOUNT_CID_UPKEEP].atomics, 2U);
	EXPECT_EQ(count(EV_CID_STEAL), 1U);
}

TEST_F(Baseline, AMigrationLeavesTheIdOfABusyCpu)
{
	Tasks t = start(4, 1);

	run(clone(t[0]), 0);
	EXPECT_EQ(run(t[0], 3), 1U);
	EXPECT_EQ(count(EV_CID_STEAL), 0U);
}

TEST_F(Baseline, AMigrationFreesASpareIdOnlyIfCpusOutnumberThreads)
{
	for (unsigned int cpus : { 2, 3 }) {
		Tasks t = start(cpus, 2);

		EXPECT_EQ(run(t[1], 0), 0U);
		EXPECT_EQ(pool_of(t[0]), first(cpus == 2 ? 2 : 1));
	}
}

TEST_F(Baseline, OneThreadScansOncePerPeriod)
{
	start(2, 2);
	const struct {
		unsigned int cpu, ms, scans;
	} ticks[] = { { 0, 99, 0 }, { 0, 100, 1 }, { 1, 100, 1 }, { 1, 199, 1 }, { 1, 200, 2 } };

	for (const auto &step : ticks) {
		tick(step.cpu, step.ms);
		EXPECT_EQ(count(EV_CID_SCAN), step.scans) << step.ms;
	}
}

TEST_F(Baseline, AfterExecTheFirstTickOnlyStartsThePeriod)
{
	exec(start(1, 1)[0]);
	tick(0, 500);
	tick(0, 599);
	EXPECT_EQ(count(EV_CID_SCAN), 0U);
	tick(0, 600);
	EXPECT_EQ(count(EV_CID_SCAN), 1U);
}

TEST_F(Baseline, AScanFreesAnIdThatIsOldByItsCpusClock)
{
	Tasks t = start(4, 3);

	stop(t[1]);
	stop(t[2]);
	tick(1, 99);
	tick(2, 100);
	tick(0, 100);
	EXPECT_EQ(pool_of(t[0]), first(2));
	EXPECT_EQ(count(EV_CID_REMOTE_CLEAR), 1U);
}

TEST_F(Baseline, AScanFreesAHighIdOrLeavesThatToItsUser)
{
	Tasks t = start(8, 5);

	exit(t[1]);
	exit(t[2]);
	stop(t[3]);
	tick(0, 100);
	EXPECT_EQ(slot(t[0], 3), MM_CID_EMPTY);
	EXPECT_EQ(slot(t[0], 4), 4 | MM_CID_LAZY_PUT);
	EXPECT_EQ(task_mm_cid(t[4]), 4U);
	EXPECT_EQ(count(EV_CID_REMOTE_CLEAR), 1U);

	EXPECT_EQ(switch_costs([&] { stop(t[4]); }).atomics, 2U);
	EXPECT_EQ(run(t[4], 4), 1U);
}

TEST_F(Baseline, SchedInDoesNotUseAMarkedId)
{
	Tasks t = start(4, 3);

	exit(t[1]);
	stop(t[2]);
	/* As if another CPU were between its two cmpxchgs. */
	slot(t[2], 2) = 2 | MM_CID_LAZY_PUT;
	run_on(2, t[2]);
	EXPECT_EQ(task_mm_cid(t[2]), 1U);
	EXPECT_EQ(pool_of(t[2]), first(2));
}

TEST_F(Baseline, TheSlotsAreFreedWithTheMm)
{
	task_struct *t = start(1, 1)[0];
	void *slots = t->mm->pcpu_cid;

	exec(t);
	EXPECT_EQ(spawn()->mm->pcpu_cid, slots);
}

TEST_F(Baseline, RandomOperationsReachEveryMechanism)
{
	boot(8);
	churn(3, 4000, 16);
	EXPECT_GT(count(EV_CID_SCAN), 10U);
	EXPECT_GT(count(EV_CID_REMOTE_CLEAR), 10U);
	EXPECT_GT(count(EV_CID_STEAL), 10U);
}

TEST_F(Baseline, ValidatorsReportCorruption)
{
	Tasks t = start(4, 3);

	stop(t[2]);
	EXPECT_EQ(with(t, t[1]->mm_cid, 0), "UNIQUE");
	EXPECT_EQ(with(t, t[1]->mm_cid, 4), "RANGE");
	EXPECT_EQ(with(t, t[1]->mm_cid, MM_CID_NONE), "RANGE");
	EXPECT_EQ(with(t, t[2]->mm_cid_active, 0), "MEMBER");
	EXPECT_EQ(with(t, t[2]->mm_cid, 2), "OWNER");
	EXPECT_EQ(with(t, t[1]->mm_cid, 3), "OWNER");
	EXPECT_EQ(with(t, slot(t[0], 0), MM_CID_EMPTY), "OWNER");
	EXPECT_EQ(with(t, slot(t[0], 2), MM_CID_EMPTY), "OWNER");
	EXPECT_EQ(with(t, slot(t[0], 3), 2 | MM_CID_LAZY_PUT), "OWNER");
	EXPECT_EQ(with(t, t[0]->mm->cid_pool.bits[0], 0x3), "OWNER");
	EXPECT_FALSE(cid_check_outsider(t[2]));
	EXPECT_EQ(take_violation(), "MEMBER");
}
