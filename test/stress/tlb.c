// SPDX-License-Identifier: GPL-2.0-only
/* Every CPU changes and flushes pages, switches mms, and uses whatever its TLB holds. */
#include <asm/tlbflush.h>

#include <mmu.h>

#include "processes.h"

/* Fewer than there are mms, so that slots are reused. */
#define NR_ASIDS 2

/* The flushes in flight in each process. */
static unsigned int flushers[MAX_PROCESSES];

static void flush_user_pages(struct mm_struct *mm, unsigned long start, unsigned long end,
			     struct choices *choices)
{
	switch (choose(choices, 8)) {
	case 0:
		flush_tlb_mm(mm);
		break;
	case 1:
		flush_tlb_range(mm, start, end);
		break;
	case 2:
		for (unsigned long addr = start; addr < end; addr += PAGE_SIZE)
			set_tlb_ubc_flush_pending(mm, addr);
		try_to_unmap_flush();
		break;
	default:
		flush_tlb_mm_range(mm, start, end, PAGE_SHIFT, false);
	}
}

static void change_pages(struct mm_struct *mm, struct choices *choices)
{
	unsigned int count = 1 + choose(choices, 3);
	unsigned int first = choose(choices, MMU_NR_PAGES - count + 1), end = first + count;
	u64 versions[MMU_NR_PAGES];

	for (unsigned int page = first; page < end; page++)
		versions[page] = mmu_change(mm->pgd, page);
	if (mm == &init_mm)
		flush_tlb_kernel_range(mmu_address(mm->pgd, first), mmu_address(mm->pgd, end));
	else
		flush_user_pages(mm, mmu_address(mm->pgd, first), mmu_address(mm->pgd, end),
				 choices);
	for (unsigned int page = first; page < end; page++)
		mmu_retire(mm->pgd, page, versions[page]);
}

static void change_pages_of(struct task_struct *t, struct choices *choices)
{
	unsigned int *in_flight = &flushers[process_of(t)];

	if (__atomic_fetch_add(in_flight, 1, __ATOMIC_RELAXED))
		stress_reached(GOAL_FLUSH_OVERLAP);
	change_pages(t->mm, choices);
	__atomic_fetch_sub(in_flight, 1, __ATOMIC_RELAXED);
}

/* As reclaim does, perhaps from a kernel thread. */
static bool change_foreign_pages(struct choices *choices)
{
	struct task_struct *victim = tasks_claim(choices);

	if (!victim)
		return false;
	change_pages_of(victim, choices);
	tasks_unclaim(victim);
	return true;
}

static void touch_pages(void)
{
	for (unsigned int page = 0; page < MMU_NR_PAGES; page++) {
		mmu_access(init_mm.pgd, page);
		if (!current->mm)
			mmu_speculate(page);
		else if (mmu_access(current->mm->pgd, page))
			stress_reached(GOAL_TLB_HIT);
	}
}

static void note_arrival(void)
{
	if (__atomic_load_n(&flushers[process_of(current)], __ATOMIC_RELAXED))
		stress_reached(GOAL_SWITCH_IN_FLUSH);
}

static void setup(unsigned int nr_threads)
{
	static const struct tasks_config config = {
		.nr_processes = NR_ASIDS + 1,
		.arrive = note_arrival,
	};

	WARN_ON_ONCE(tlb_set_nr_asids(NR_ASIDS));
	tasks_setup(&config);
}

static bool operate(struct choices *choices)
{
	unsigned int roll = choose(choices, 100);

	if (roll < 45)
		return tasks_switch(choices);
	if (roll < 60)
		return tasks_go_idle();
	if (roll < 65)
		return tasks_live(choices);
	if (roll < 66)
		change_pages(&init_mm, choices);
	else if (roll < 75 || !current->mm)
		return change_foreign_pages(choices);
	else
		change_pages_of(current, choices);
	return true;
}

static bool step(struct choices *choices)
{
	bool done = operate(choices);

	/* Once before the interrupts: a flusher that did not wait for them shows here. */
	touch_pages();
	if (native_poll_interrupts())
		touch_pages();
	return done;
}

static const struct required_goal goals[] = {
	{ GOAL_TLB_HIT, "uses of a cached translation" },
	{ EV_TLB_IPI, "IPIs" },
	{ EV_TLB_SKIP_LAZY, "lazy CPUs skipped" },
	{ EV_TLB_REMOTE_PARTIAL, "remote flushes of a range" },
	{ EV_TLB_REMOTE_FULL, "remote flushes of a whole mm" },
	{ EV_TLB_KERNEL_PARTIAL, "flushes of kernel pages" },
	{ EV_TLB_SWITCH_FULL, "switches that flushed" },
	{ EV_TLB_SWITCH_KEPT, "switches that kept their translations" },
	{ GOAL_FLUSH_OVERLAP, "flushes during another of the same mm" },
	{ GOAL_SWITCH_IN_FLUSH, "switches to an mm during its flush" },
	{ GOAL_EXEC, "mms replaced" },
	{},
};

const struct stress_test tlb_stress = {
	.name = "tlb",
	.operations = 30000,
	.goals = goals,
	.setup = setup,
	.step = step,
};
