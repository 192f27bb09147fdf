// SPDX-License-Identifier: GPL-2.0-only
/*
 * A shootdown's round trip between two CPUs that run threads of one process. The
 * target polls for its IPI and invalidation is free, which leaves the protocol
 * and its cache lines.
 */
#include <asm/tlbflush.h>

#include "loop_support.h"

#define INITIATOR 0
#define TARGET	  1

#define ADDRESS (1024 * PAGE_SIZE)

static struct mm_struct *mm;
static u64 first_generation;

static const char *setup_pair(unsigned int unused)
{
	struct task_struct *initiator, *target;

	if (env_boot(2, 0) || smpcfd_prepare_cpu(INITIATOR))
		return NO_MEMORY;
	initiator = new_process(2);
	target = initiator ? new_thread(initiator) : NULL;
	if (!target)
		return NO_MEMORY;

	move_task(target, TARGET);
	layer_enter_cpu(TARGET);
	schedule_to(target);
	layer_enter_cpu(INITIATOR);
	schedule_to(initiator);

	mm = initiator->mm;
	first_generation = atomic64_read(&mm->context.tlb_gen);
	return NULL;
}

static void take_ipis(const bool *stop)
{
	layer_enter_cpu(TARGET);
	while (!READ_ONCE(*stop))
		native_poll_interrupts();
	layer_leave_cpu();
}

static void run_page(uint64_t operations)
{
	while (operations--)
		flush_tlb_mm_range(mm, ADDRESS, ADDRESS + PAGE_SIZE, PAGE_SHIFT, false);
}

static void run_mm(uint64_t operations)
{
	while (operations--)
		flush_tlb_mm(mm);
}

static const char *check_target(uint64_t operations, struct bench_outcome *outcome)
{
	const struct tlb_state *state = per_cpu_ptr(&cpu_tlbstate, TARGET);

	outcome->digest = state->ctxs[state->loaded_mm_asid].tlb_gen - first_generation;
	return outcome->digest == operations ? first_warning() : "the target has missed a flush";
}

static const struct bench_loop loops[] = {
	{ "tlb/flush/page", 0, setup_pair, run_page, check_target, take_ipis },
	{ "tlb/flush/mm", 0, setup_pair, run_mm, check_target, take_ipis },
	{},
};

BENCH_MODULE(.loops = loops, .teardown = env_shutdown);
