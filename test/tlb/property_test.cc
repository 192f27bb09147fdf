// SPDX-License-Identifier: GPL-2.0-only
/* Seeded random operations against simple references. */
#include "tlb_driver.h"

/* The reference knows only which mm each CPU has loaded, and whether lazily. */
class Targets : public Random {
protected:
	struct Cpu {
		mm_struct *mm;
		bool lazy;
	};

	std::vector<Cpu> model;
	u64 ipis = 0, skips = 0;

	void predict_flush(unsigned int self, mm_struct *mm, bool freed_tables)
	{
		bool shared = std::any_of(cpus.begin(), cpus.end(), [&](unsigned int cpu) {
			return cpu != self && model[cpu].mm == mm;
		});

		for (unsigned int cpu : cpus) {
			if (model[cpu].mm != mm)
				continue;
			if (shared && model[cpu].lazy && !freed_tables) {
				skips++;
				continue;
			}
			ipis += cpu != self;
			if (model[cpu].lazy)
				model[cpu] = {};
		}
	}

	void step()
	{
		unsigned int cpu = cpus[below(cpus.size())];
		mm_struct *mm = mms[below(NR_MMS)];
		bool freed_tables = !below(4);

		layer_enter_cpu(cpu);
		switch (below(4)) {
		case 0:
			run_thread(cpu, mm);
			model[cpu] = { mm, false };
			break;
		case 1:
			go_idle(cpu);
			model[cpu].lazy = true;
			break;
		default:
			flush_tlb_mm_range(mm, 0, (1 + below(60)) * PAGE_SIZE, PAGE_SHIFT,
					   freed_tables);
			predict_flush(cpu, mm, freed_tables);
		}
	}
};
FOR_EACH_VARIANT(Targets);

TEST_P(Targets, MatchTheReference)
{
	for (unsigned int nr_cpus : { 1, 2, 5, 65, 4096 }) {
		start_run(nr_cpus, nr_cpus);
		model.assign(nr_cpus, {});
		ipis = skips = 0;
		for (unsigned int i = 0; i < 600; i++) {
			step();
			ASSERT_EQ(count(EV_TLB_IPI), ipis) << nr_cpus << " CPUs, step " << i;
			ASSERT_EQ(count(EV_TLB_SKIP_LAZY), skips) << nr_cpus << " CPUs, step " << i;
			for (unsigned int cpu : cpus)
				ASSERT_EQ(state(cpu).loaded_mm,
					  model[cpu].mm ? model[cpu].mm : &init_mm);
		}
		EXPECT_EQ(ipis && skips, nr_cpus > 1);
	}
}

FOR_EACH_VARIANT(Accesses);

TEST_P(Accesses, MatchAMachineWithoutATlbWhileFlushesOverlap)
{
	for (unsigned int seed = 0; seed < 24; seed++)
		run(std::array{ 1, 2, 3, 4, 8, 70 }[seed / 4], seed, 1000);
	run(4096, 24, 150);
	EXPECT_GT(overlaps, 1000U);
	EXPECT_EQ(migrations > 0, GetParam() == ALL_FEATURES);
}
