// SPDX-License-Identifier: GPL-2.0-only
/* The starting state, and the rules that every state is held to. */
#include <mm_model.h>
#include <tlb_invariants.h>

#include "tlb_model.h"

struct tlb_world tlb_world;

struct builder {
	const struct tlb_start *start;
	struct task_struct *leaders[NR_SPACES];
	bool has_kthread;
};

static void map_pages(struct mm_struct *mm)
{
	for (unsigned int page = 0; page < tlb_world.nr_mapped; page++)
		mm_map(mm, page, true);
}

/* No CPU has the mm yet, so these flushes wait for nobody. */
static void age_by_reclaim(struct mm_struct *mm, unsigned int nr_pages)
{
	while (nr_pages--)
		set_tlb_ubc_flush_pending(mm, MMU_USER_BASE);
	try_to_unmap_flush();
	flush_tlb_batched_pending(mm);
}

static unsigned int spawn_thread(struct builder *builder, unsigned int space)
{
	struct task_struct **leader = &builder->leaders[space];
	unsigned int number = model_spawn(*leader, *leader ? SPAWN_THREAD : SPAWN_PROCESS);

	if (!*leader) {
		*leader = model_tasks[number].task;
		tlb_world.spaces[space] = (*leader)->mm;
		age_by_reclaim((*leader)->mm, builder->start->reclaimed);
		map_pages((*leader)->mm);
	}
	return number;
}

static void allow_cpus(unsigned int number, unsigned long bits)
{
	struct cpumask mask = { { bits } };

	set_cpus_allowed_ptr(model_tasks[number].task, &mask);
}

static void run_new_task(struct builder *builder, char letter)
{
	bool bystander = letter >= 'a';
	unsigned int space = letter - (bystander ? 'a' : 'A'), number;

	if (letter == 'K') {
		number = model_spawn(NULL, SPAWN_KTHREAD);
		builder->has_kthread = true;
	} else if (space < NR_SPACES) {
		number = spawn_thread(builder, space);
	} else {
		env_fatal("SETUP", "a CPU's history has an unknown letter");
	}

	model_switch_to(number);
	if (bystander)
		allow_cpus(number, 0);
	else
		allow_cpus(number, builder->start->migration ? ~0UL : BIT(check_this_cpu()));
}

static void run_history(struct builder *builder, unsigned int cpu)
{
	layer_enter_cpu(cpu);
	/* Left until first use, the order of these allocations would tell equal states apart. */
	if (!builder->start->cold)
		smpcfd_prepare_cpu(cpu);

	for (const char *letter = builder->start->cpus[cpu] ?: "A"; *letter; letter++) {
		if (*letter == '-')
			model_switch_to(IDLE_TASK);
		else if (model_can_spawn())
			run_new_task(builder, *letter);
	}
}

void __tlb_start(const struct tlb_start *start)
{
	struct builder builder = { .start = start };

	model_boot();
	tlb_world.nr_mapped = start->pages ?: 1;
	tlb_world.nr_pages = tlb_world.nr_mapped + start->spare_page;
	if (tlb_world.nr_pages > MMU_NR_PAGES || tlb_set_nr_asids(start->asids ?: TLB_NR_DYN_ASIDS))
		env_fatal("SETUP", "the hardware has too few pages or ASIDs");

	tlb_invariants_start(false);
	check_percpu_full = start->no_memory;
	if (start->guest)
		kvm_guest_init();
	if (!start->cold)
		mmu_fill_eagerly();
	map_pages(&init_mm);

	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		run_history(&builder, cpu);
	while (model_can_spawn())
		allow_cpus(spawn_thread(&builder, 0), ~0UL);

	for (unsigned int space = 0; builder.has_kthread && space < NR_SPACES; space++) {
		if (tlb_world.spaces[space])
			mmget(tlb_world.spaces[space]);
	}
}

static void check_each_step(void)
{
	tlb_check_all_cpus();
	tlb_check_no_waste();
	tlb_note_reached();
}

static void check_at_rest(void)
{
	tlb_check_quiescent();
	for (unsigned int number = 0; number < check_nr_tasks(); number++) {
		const struct task_struct *task = model_tasks[number].task;

		if (task && task->mm)
			tlb_check_mm(task->mm);
	}
	tlb_check_no_waste_at_rest();
}

/* The generations of each CPU's slots, and which pages they hold, mixed into one number. */
static u64 outcome(void)
{
	u64 code = 0;

	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		const struct tlb_state *state = per_cpu_ptr(&cpu_tlbstate, cpu);

		code = code * 31 + state->loaded_mm_asid;
		for (unsigned int asid = 0; asid < TLB_NR_DYN_ASIDS; asid++) {
			code = code * 31 + state->ctxs[asid].tlb_gen;
			for (unsigned int page = 0; page < tlb_world.nr_pages; page++)
				code = code * 3 + !!per_cpu(mmu_cpu, cpu).tlbs[asid].entries[page];
		}
	}
	return code;
}

static const struct lock_rule lock_order[] = {
	{ .name = "vma_locks[page]" },
	{ .name = "ptl" },
	{ .name = "pi_lock", .irqs_off = "IRQS-OFF" },
	{ .name = "rq->__lock", .irqs_off = "IRQS-OFF" },
	{ 0 },
};

static const struct check_op *const kernel_ops[] = { &op_resume, &op_take_ipi, NULL };

const struct check_subsystem tlb_subsystem = {
	.lock_order = lock_order,
	.kernel_ops = kernel_ops,
	.each_step = check_each_step,
	.at_rest = check_at_rest,
	.outcome = outcome,
	.model = "flush_tlb_func.c and the descriptor are what the kernel compiles; the rest of "
		 "the shootdown (dispatch, wait, switch) and the hardware are a model",
};
