/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TEST_TLB_TEST_H
#define TEST_TLB_TEST_H

#include <functional>
#include <utility>
#include <vector>

#include "machine_test.h"

extern "C" {
#include <mm_model.h>
#include <shootdown.h>
#include <tlb_invariants.h>
}

class TlbTest : public MachineTest {
protected:
	/* Called at the two places where a flush of the new code may be preempted. */
	static inline std::function<void()> before_dispatch, before_wait;

	void start(unsigned int nr_cpus, std::initializer_list<env_feature> without = {})
	{
		static struct tlb_observer interposer;
		static const struct tlb_observer *validators;

		boot(nr_cpus, without);
		tlb_invariants_start(false);
		validators = tlb_observer;
		interposer = *validators;
		interposer.call_begin = [](smp_call_func_t func, void *info) {
			validators->call_begin(func, info);
			run_once(before_dispatch);
		};
		interposer.call_wait = [] {
			run_once(before_wait);
			validators->call_wait();
		};
		tlb_observer = &interposer;
		before_dispatch = before_wait = nullptr;
	}

	/* A new process with every page mapped, running on the first @nr_cpus CPUs. */
	static mm_struct *spawn(unsigned int nr_cpus)
	{
		task_struct *leader = copy_process(nullptr, CLONE_KIND_PROCESS);

		for (unsigned int page = 0; page < MMU_NR_PAGES; page++)
			EXPECT_EQ(mm_map(leader->mm, page, true), 0);
		for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
			run_thread(cpu, leader->mm);
		layer_enter_cpu(0);
		return leader->mm;
	}

	static task_struct *new_thread(mm_struct *mm)
	{
		task_struct parent = {};

		parent.mm = mm;
		cpumask_copy(&parent.cpus_mask, cpu_possible_mask);
		return copy_process(&parent, CLONE_KIND_THREAD);
	}

	/* Enter @cpu, run a new thread of @mm there and cache all its pages. */
	static void run_thread(unsigned int cpu, mm_struct *mm)
	{
		run_on(cpu, new_thread(mm));
		for (unsigned int page = 0; page < MMU_NR_PAGES; page++)
			mmu_fill(cpu, address(page));
	}

	static unsigned long address(unsigned int page)
	{
		return MMU_USER_BASE + page * PAGE_SIZE;
	}

	static struct mmu_tlb &loaded_tlb(unsigned int cpu)
	{
		return per_cpu(mmu_cpu, cpu).tlbs[per_cpu(mmu_cpu, cpu).asid];
	}

	/* A bit for each page that @cpu has under its loaded ASID. */
	static unsigned int cached(unsigned int cpu)
	{
		unsigned int pages = 0;

		for (unsigned int page = 0; page < MMU_NR_PAGES; page++)
			pages |= loaded_tlb(cpu).entries[page] ? BIT(page) : 0;
		return pages;
	}

	static struct tlb_state &state(unsigned int cpu)
	{
		return per_cpu(cpu_tlbstate, cpu);
	}

	static struct tlb_context &loaded_slot(unsigned int cpu)
	{
		return state(cpu).ctxs[state(cpu).loaded_mm_asid];
	}

private:
	static void run_once(std::function<void()> &hook)
	{
		if (hook)
			std::exchange(hook, nullptr)();
	}
};

enum Variant {
	ALL_FEATURES,
	NO_PREEMPTIBLE_WAIT,
	NO_STACK_DESCRIPTOR,
	LINUX_6_12,
};

/* For what holds in every variant that this program's machine has. */
class VariantTest : public TlbTest, public testing::WithParamInterface<Variant> {
public:
	static std::vector<Variant> variants()
	{
		if (TLB_BASELINE)
			return { LINUX_6_12 };
		return { ALL_FEATURES, NO_PREEMPTIBLE_WAIT, NO_STACK_DESCRIPTOR };
	}

	static std::string name(const testing::TestParamInfo<Variant> &info)
	{
		static const char *const names[] = { "new", "without_preemptible_wait",
						     "without_stack_descriptor", "baseline" };

		return names[info.param];
	}

protected:
	void start(unsigned int nr_cpus)
	{
		if (GetParam() == NO_PREEMPTIBLE_WAIT)
			TlbTest::start(nr_cpus, { FEAT_TLB_PREEMPTIBLE_WAIT });
		else if (GetParam() == NO_STACK_DESCRIPTOR)
			TlbTest::start(nr_cpus, { FEAT_TLB_STACK_DESCRIPTOR });
		else
			TlbTest::start(nr_cpus);
	}

	void TearDown() override
	{
		tlb_check_quiescent();
		TlbTest::TearDown();
	}
};

#define FOR_EACH_VARIANT(suite)                                                       \
	INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(VariantTest::variants()), \
				 VariantTest::name)

#endif /* TEST_TLB_TEST_H */
