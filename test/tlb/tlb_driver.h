/* SPDX-License-Identifier: GPL-2.0-only */
/* Random operations, for the seeded tests and the fuzzer. */
#ifndef TEST_TLB_DRIVER_H
#define TEST_TLB_DRIVER_H

#include <algorithm>
#include <array>

#include "choices.h"
#include "tlb_test.h"

class Random : public VariantTest {
protected:
	static constexpr unsigned int NR_MMS = 4;

	choices rng = {};
	std::vector<unsigned int> cpus; /* the ones in play, spread over the machine */
	std::vector<mm_struct *> mms;

	unsigned int below(size_t limit)
	{
		return choose(&rng, limit);
	}

	void start_run(unsigned int nr_cpus, unsigned int seed)
	{
		rng = choices_from_seed(seed);
		start(nr_cpus);
		populate(std::array{ 2, 3, 6 }[seed % 3]);
	}

	void populate(unsigned int nr_asids)
	{
		unsigned int nr_cpus = nr_cpu_ids, nr_active = std::min(nr_cpus, 12U);

		ASSERT_EQ(tlb_set_nr_asids(nr_asids), 0);
		cpus = { nr_cpus - 1 };
		for (unsigned int i = 0; i + 1 < nr_active; i++)
			cpus.push_back(i * (nr_cpus / nr_active));
		mms.clear();
		for (unsigned int i = 0; i < NR_MMS; i++)
			mms.push_back(spawn(0));
	}
};

/*
 * The reference is a machine with no TLB: an access works if the mapping allows
 * it. In mid-flush, other operations run wherever they could, and a flusher
 * that can be preempted is, and resumes on any CPU.
 */
class Accesses : public Random {
protected:
	enum Rights {
		NONE,
		READ,
		WRITE
	};

	struct Space {
		std::array<Rights, MMU_NR_PAGES> pages;
		unsigned int busy; /* pages with an operation in flight */
	};

	std::array<Space, NR_MMS> model = {};
	unsigned int depth = 0, overlaps = 0, migrations = 0;

	/* Enters a CPU that no operation is pinned to. */
	bool enter_free_cpu()
	{
		layer_enter_cpu(cpus[below(cpus.size())]);
		return preemptible();
	}

	/* Until it is disarmed, interrupt each flush at its next opportunity. */
	void arm()
	{
		before_dispatch = before_wait = [this] {
			if (depth < 3 && below(2))
				overlap();
			arm();
		};
	}

	void overlap()
	{
		unsigned int cpu = raw_smp_processor_id();
		task_struct *flusher = current;
		bool preempted = preemptible();

		if (preempted)
			go_idle(cpu);
		depth++;
		overlaps++;
		for (unsigned int n = 1 + below(6); n; n--)
			step();
		depth--;

		if (preempted && enter_free_cpu() && raw_smp_processor_id() != cpu) {
			cpu = raw_smp_processor_id();
			migrations++;
		}
		layer_enter_cpu(cpu);
		if (preempted)
			run_on(cpu, flusher);
	}

	void reclaim(mm_struct *mm, unsigned int page)
	{
		mm_victim victim = { mm, page, 0 };

		mm_reclaim_unmap(&victim, below(4));
		mm_reclaim_free(&victim, 1);
	}

	void change(unsigned int index, unsigned int page, unsigned int other)
	{
		auto &pages = model[index].pages;
		mm_struct *mm = mms[index];
		bool writable = below(2);

		if (pages[page] == NONE) {
			int err = mm_map(mm, page, writable);

			ASSERT_EQ(err, 0);
			pages[page] = writable ? WRITE : READ;
			return;
		}
		switch (below(4)) {
		case 0:
			mm_unmap(mm, page);
			pages[page] = NONE;
			break;
		case 1:
			mm_protect(mm, page, writable);
			pages[page] = writable ? WRITE : READ;
			break;
		case 2:
			ASSERT_EQ(mm_remap(mm, page, other), pages[other] == NONE ? 0 : -EEXIST);
			if (pages[other] == NONE)
				std::swap(pages[page], pages[other]);
			break;
		default:
			reclaim(mm, page);
			pages[page] = NONE;
		}
	}

	void change_memory()
	{
		unsigned int index = below(NR_MMS), page = below(MMU_NR_PAGES);
		unsigned int other = below(MMU_NR_PAGES);
		bool whole_table = !below(12);
		unsigned int claim = whole_table ? MMU_PAGE_BITS : BIT(page) | BIT(other);
		Space &space = model[index];

		if ((space.busy & claim) || mms[index]->pgd->ptl.dep_map.owner)
			return;

		/* Any task may do it; a new one cannot be in the middle of something else. */
		schedule_to(below(4) ? new_thread(mms[index]) :
				       copy_process(nullptr, CLONE_KIND_KTHREAD));
		space.busy |= claim;
		arm();
		if (whole_table) {
			mm_remove_table(mms[index]);
			space.pages.fill(NONE);
		} else {
			change(index, page, other);
		}
		space.busy &= ~claim;
	}

	void access_memory()
	{
		size_t index = std::find(mms.begin(), mms.end(), current->mm) - mms.begin();

		for (unsigned int page = 0; index < NR_MMS && page < MMU_NR_PAGES; page++) {
			bool write = below(2);
			u8 entry = mmu_access(address(page), write);

			if (model[index].busy & BIT(page))
				continue;
			ASSERT_EQ(entry != 0, model[index].pages[page] >= (write ? WRITE : READ));
			if (entry) {
				ASSERT_EQ(pte_frame(entry),
					  pte_frame(current->mm->pgd->entries[page]));
			}
		}
	}

	void step()
	{
		mmu_fill(cpus[below(cpus.size())], address(below(MMU_NR_PAGES)));
		if (!enter_free_cpu())
			return;

		unsigned int cpu = raw_smp_processor_id(), choice = below(10);

		if (choice < 2)
			run_thread(cpu, mms[below(NR_MMS)]);
		else if (choice < 3)
			go_idle(cpu);
		else if (choice < 6)
			access_memory();
		else
			change_memory();
		for (unsigned int checked : cpus)
			tlb_check_cpu(checked);
	}

	void run(unsigned int nr_cpus, unsigned int seed, unsigned int steps)
	{
		SCOPED_TRACE(std::to_string(nr_cpus) + " CPUs, seed " + std::to_string(seed));
		start_run(nr_cpus, seed);
		if (seed % 4 == 3)
			kvm_guest_init();
		take_steps(steps);
	}

	void take_steps(unsigned int steps)
	{
		model.fill({ { WRITE, WRITE, WRITE, WRITE }, 0 });
		for (unsigned int i = 0; i < steps && choices_left(&rng) && !HasFailure(); i++) {
			step();
			ASSERT_TRUE(no_violation()) << "step " << i;
		}
		tlb_check_quiescent();
		for (mm_struct *mm : mms)
			tlb_check_mm(mm);
	}
};

#endif /* TEST_TLB_DRIVER_H */
