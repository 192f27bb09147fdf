// SPDX-License-Identifier: GPL-2.0-only
/* The environment's own parts, on a machine with no subsystems. */
#include <random>
#include <set>
#include <vector>

#include "machine_test.h"

extern "C" {
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/slab.h>
}

namespace {

using Env = MachineTest;

struct Line {
	u64 words[8];
};

std::vector<const void *> ran;

void note_work(work_struct *work)
{
	ran.push_back(work);
}

void note_irq_work(irq_work *work)
{
	EXPECT_TRUE(irqs_disabled());
	EXPECT_EQ(raw_smp_processor_id(), 1U);
	ran.push_back(work);
}

std::vector<unsigned int> cpus_in(const cpumask *mask)
{
	std::vector<unsigned int> cpus;
	unsigned int cpu;

	for_each_cpu(cpu, mask)
		cpus.push_back(cpu);
	return cpus;
}

/* The transfers that one access from @cpu causes. */
u64 touch(unsigned int cpu, u64 &word, bool write)
{
	env_costs &costs = sim_counters.costs[ACCOUNT_CID_SWITCH];

	costs = {};
	layer_enter_cpu(cpu);
	layer_account(ACCOUNT_CID_SWITCH);
	if (write)
		WRITE_ONCE(word, 1);
	else
		(void)READ_ONCE(word);
	layer_account(ACCOUNT_NONE);
	return costs.line_transfers;
}

constexpr bool LOAD = false, STORE = true;

} // namespace

TEST_F(Env, BootRefusesNoCpusAndTooMany)
{
	EXPECT_EQ(env_boot(0, 0), -EINVAL);
	EXPECT_EQ(env_boot(NR_CPUS + 1, 0), -EINVAL);
}

TEST_F(Env, ABootThatRunsOutOfMemoryFreesEverything)
{
	env_fail_allocation(3);
	EXPECT_EQ(env_boot(4, 0), -ENOMEM);
	EXPECT_EQ(env_live_allocations(), 0U);
	boot(4);
	EXPECT_EQ(env_live_allocations(), 4U);
}

TEST_F(Env, StaticPerCpuDataIsResetAtBoot)
{
	boot(2);
	cpu_rq(1)->clock = 7;
	EXPECT_EQ(cpu_rq(0)->clock, 0U);
	boot(2);
	EXPECT_EQ(cpu_rq(1)->clock, 0U);
}

TEST_F(Env, PerCpuObjectsDoNotOverlapAcrossChunks)
{
	std::vector<Line *> objects;

	boot(3);
	while (objects.size() < 3 * PERCPU_UNIT_BYTES / sizeof(Line)) {
		objects.push_back(alloc_percpu(Line));
		for (unsigned int cpu = 0; cpu < 3; cpu++) {
			Line *copy = per_cpu_ptr(objects.back(), cpu);

			ASSERT_EQ((uintptr_t)copy % SMP_CACHE_BYTES, 0U);
			ASSERT_EQ(copy->words[0] | copy->words[7], 0U);
			copy->words[0] = copy->words[7] = objects.size() * 3 + cpu;
		}
	}
	for (size_t i = 0; i < objects.size(); i++) {
		for (unsigned int cpu = 0; cpu < 3; cpu++)
			ASSERT_EQ(per_cpu_ptr(objects[i], cpu)->words[7], (i + 1) * 3 + cpu);
	}
}

TEST_F(Env, AReusedPerCpuObjectIsZeroed)
{
	boot(NR_CPUS);
	u64 *object = alloc_percpu(u64);

	*per_cpu_ptr(object, 0) = *per_cpu_ptr(object, NR_CPUS - 1) = 5;
	free_percpu(object);
	ASSERT_EQ(alloc_percpu(u64), object);
	EXPECT_EQ(*per_cpu_ptr(object, 0), 0U);
	EXPECT_EQ(*per_cpu_ptr(object, NR_CPUS - 1), 0U);
}

TEST_F(Env, ALineMovesOnlyWhenSomebodyWrites)
{
	boot(130);
	Line *line = kzalloc_obj(Line);
	u64 &a = line->words[0], &b = line->words[7];

	EXPECT_EQ(touch(0, a, LOAD), 0U);
	EXPECT_EQ(touch(1, a, LOAD), 0U);
	EXPECT_EQ(touch(0, a, STORE), 1U);
	EXPECT_EQ(touch(0, a, STORE), 0U);
	EXPECT_EQ(touch(129, b, LOAD), 1U);
	EXPECT_EQ(touch(129, a, LOAD), 0U);
	EXPECT_EQ(touch(0, a, LOAD), 0U);
	EXPECT_EQ(touch(1, b, STORE), 1U);
	EXPECT_EQ(touch(129, a, LOAD), 1U);
}

TEST_F(Env, ManyLinesAreFollowedAndAFreedOneIsForgotten)
{
	std::vector<Line *> lines(5000);
	u64 transfers = 0;

	boot(2);
	for (Line *&line : lines) {
		line = kzalloc_obj(Line);
		transfers += touch(0, line->words[0], STORE);
	}
	EXPECT_EQ(transfers, 0U);
	sim_lines_forget(lines[0], sizeof(Line));
	for (Line *line : lines)
		transfers += touch(1, line->words[0], LOAD);
	EXPECT_EQ(transfers, lines.size() - 1);
}

TEST_F(Env, TransfersAreThoseOfAPlainSetOfHolders)
{
	struct Followed {
		Line *line;
		std::set<unsigned int> holders;
		bool written;
	};
	const unsigned int cpus[] = { 0, 1, 63, 64, 65, 129 };
	std::vector<Followed> lines(3000);
	std::mt19937 random(1);

	boot(130);
	for (Followed &each : lines)
		each.line = kzalloc_obj(Line);
	for (int step = 0; step < 100000; step++) {
		Followed &each = lines[random() % (step % 2 ? 8 : lines.size())];
		unsigned int cpu = cpus[random() % std::size(cpus)];
		bool holds = each.holders.count(cpu), write = random() % 4 == 0;
		bool moves = write ? each.holders.size() > (holds ? 1 : 0) : each.written && !holds;

		ASSERT_EQ(touch(cpu, each.line->words[0], write ? STORE : LOAD), moves) << step;
		if (write)
			each.holders.clear();
		each.holders.insert(cpu);
		each.written |= write;
		if (random() % 16 == 0) {
			sim_lines_forget(each.line, sizeof(Line));
			each = { each.line, {}, false };
		}
	}
}

TEST_F(Env, CostsGoToTheOpenAccount)
{
	raw_spinlock_t lock;
	atomic_t counter = {};

	boot(1);
	raw_spin_lock_init(&lock);
	layer_account(ACCOUNT_CID_UPKEEP);
	raw_spin_lock(&lock);
	atomic_inc(&counter);
	smp_mb__after_atomic();
	smp_wmb();
	smp_mb();
	raw_spin_unlock(&lock);
	layer_account(ACCOUNT_NONE);
	smp_mb();

	EXPECT_EQ(sim_counters.costs[ACCOUNT_CID_UPKEEP].atomics, 2U);
	EXPECT_EQ(sim_counters.costs[ACCOUNT_CID_UPKEEP].locks, 1U);
	EXPECT_EQ(sim_counters.costs[ACCOUNT_CID_UPKEEP].barriers, 1U);
}

TEST_F(Env, WorkRunsOnceAndInOrderUnlessCancelled)
{
	work_struct a, b, c;

	boot(1);
	ran.clear();
	for (work_struct *work : { &a, &b, &c }) {
		INIT_WORK(work, note_work);
		EXPECT_TRUE(schedule_work(work));
	}
	EXPECT_FALSE(schedule_work(&a));
	EXPECT_TRUE(cancel_work_sync(&b));
	EXPECT_FALSE(cancel_work_sync(&b));
	EXPECT_TRUE(env_work_pending());
	sim_settle();
	EXPECT_EQ(ran, (std::vector<const void *>{ &a, &c }));
	EXPECT_FALSE(env_run_work());
}

TEST_F(Env, IrqWorkRunsOnItsCpuOnceInterruptsAreOn)
{
	irq_work work = {};

	work.func = note_irq_work;
	boot(2);
	ran.clear();
	layer_enter_cpu(1);
	local_irq_disable();
	EXPECT_TRUE(irq_work_queue(&work));
	EXPECT_FALSE(irq_work_queue(&work));
	sim_settle();
	EXPECT_TRUE(ran.empty());

	local_irq_enable();
	layer_enter_cpu(0);
	irq_work_sync(&work);
	EXPECT_EQ(ran.size(), 1U);
}

TEST_F(Env, MasksEndAtTheLastCpu)
{
	for (unsigned int cpus : { 1, 63, 64, 65, NR_CPUS }) {
		cpumask mask = {};

		boot(cpus);
		EXPECT_EQ(num_possible_cpus(), cpus);
		EXPECT_EQ(cpumask_next(cpus - 1, cpu_possible_mask), cpus);
		EXPECT_EQ(find_first_zero_bit(cpumask_bits(cpu_possible_mask), cpus), cpus);
		EXPECT_TRUE(cpumask_empty(&mask));
		cpumask_set_cpu(cpus - 1, &mask);
		EXPECT_EQ(cpus_in(&mask), std::vector<unsigned int>{ cpus - 1 });
		EXPECT_EQ(cpumask_any_but(&mask, cpus - 1), cpus);
	}
}

TEST_F(Env, APossibleMaskMayHaveHoles)
{
	const std::vector<unsigned int> cpus = { 3, 63, 64, 200 };
	cpumask possible = {};

	for (unsigned int cpu : cpus)
		__cpumask_set_cpu(cpu, &possible);
	ASSERT_EQ(env_boot_mask(&possible, 0), 0);
	EXPECT_EQ(nr_cpu_ids, 201U);
	EXPECT_EQ(num_possible_cpus(), 4U);
	EXPECT_EQ(cpus_in(cpu_online_mask), cpus);
	EXPECT_EQ(raw_smp_processor_id(), 3U);
}

TEST_F(Env, MisusedLocksAreReported)
{
	raw_spinlock_t lock;
	struct mutex mutex;

	boot(1);
	raw_spin_lock_init(&lock);
	mutex_init(&mutex);
	lockdep_assert_held(&lock);
	EXPECT_EQ(take_violation(), "LOCK-HELD");
	(void)this_rq();
	EXPECT_EQ(take_violation(), "PINNED-PERCPU");
	raw_spin_lock(&lock);
	EXPECT_DEATH(raw_spin_lock(&lock), "DEADLOCK");
	mutex_lock(&mutex);
	EXPECT_EQ(take_violation(), "SLEEP-IN-ATOMIC");
}
