// SPDX-License-Identifier: GPL-2.0-only
/* The starting state, and the rules that every state is held to. */
#include "tlb_model.h"

struct tlb_world tlb_world;

struct builder {
	const struct tlb_start *start;
	struct task_struct *leaders[NR_SPACES];
	bool has_kthread;
	/* Of the CPU whose history is running. */
	unsigned int space, slots_used;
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

static void found_space(struct builder *builder, unsigned int space)
{
	struct mm_struct *mm = tlb_adapter_mm(builder->leaders[space]);

	tlb_world.spaces[space] = mm;
	mm->pgd->split = tlb_world.nr_pages > 1 && !builder->start->one_table;
	map_pages(mm);
}

static unsigned int spawn_thread(struct builder *builder, unsigned int space)
{
	struct task_struct **leader = &builder->leaders[space];
	unsigned int number = model_spawn(*leader, *leader ? SPAWN_THREAD : SPAWN_PROCESS);

	if (!*leader) {
		*leader = model_tasks[number].task;
		age_by_reclaim(tlb_adapter_mm(*leader), builder->start->reclaimed);
		found_space(builder, space);
		tlb_adapter_prepare_mm(builder->start, tlb_world.spaces[space]);
	}
	return number;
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
		builder->space = space;
		builder->slots_used++;
	} else {
		env_fatal("SETUP", "a CPU's history has an unknown letter");
	}

	model_switch_to(number);
	if (bystander)
		adapter_set_affinity(model_tasks[number].task, 0);
	else
		adapter_set_affinity(model_tasks[number].task,
				     builder->start->migration ? ~0UL : BIT(check_this_cpu()));
}

/* The old program's translations stay behind in its slot. */
static void run_new_program(struct builder *builder)
{
	if (layer_current() != builder->leaders[builder->space])
		return;
	adapter_exec(false);
	found_space(builder, builder->space);
}

static void use_up_slots(struct builder *builder)
{
	for (; builder->slots_used < tlb_adapter_nr_slots(); builder->slots_used++)
		run_new_program(builder);
}

static void run_history(struct builder *builder, unsigned int cpu)
{
	layer_enter_cpu(cpu);
	tlb_adapter_prepare_cpu(builder->start);
	builder->slots_used = 1; /* by init_mm */
	for (const char *letter = builder->start->cpus[cpu] ?: "A"; *letter; letter++) {
		if (*letter == '-')
			model_switch_to(IDLE_TASK);
		else if (*letter == '+')
			run_new_program(builder);
		else if (*letter == '*')
			use_up_slots(builder);
		else if (model_can_spawn())
			run_new_task(builder, *letter);
	}
}

void __tlb_start(const struct tlb_start *start)
{
	struct builder builder = { .start = start };

	tlb_adapter_boot(start);
	tlb_world.nr_mapped = start->pages ?: 1;
	tlb_world.nr_pages = tlb_world.nr_mapped + start->spare_page;
	if (tlb_world.nr_pages > MMU_NR_PAGES)
		env_fatal("SETUP", "the hardware has too few pages");

	if (&tlb_rules)
		tlb_rules.start();
	if (!start->cold)
		mmu_fill_eagerly();
	map_pages(&init_mm);

	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		run_history(&builder, cpu);
	while (model_can_spawn())
		adapter_set_affinity(model_tasks[spawn_thread(&builder, 0)].task, ~0UL);

	for (unsigned int space = 0; builder.has_kthread && space < NR_SPACES; space++) {
		if (tlb_world.spaces[space])
			tlb_adapter_hold(tlb_world.spaces[space]);
	}
}

/* A system call may touch user memory too. A switch, a handler and a kernel thread do not. */
static const struct mm_struct *mm_in_use(unsigned int cpu)
{
	if (check_cpu_nesting(cpu) || check_cpu_irqs_disabled(cpu) ||
	    tlb_world.on_temporary_mm & BIT(cpu))
		return NULL;
	return tlb_adapter_mm(check_cpu_current(cpu));
}

static void check_cpu(unsigned int cpu)
{
	const struct mm_struct *mm = mm_in_use(cpu);

	if (mm && per_cpu(mmu_cpu, cpu).pgd != mm->pgd)
		env_violation("OWN-TABLES", "CPU%u runs a task on the tables of another mm", cpu);
	/* The hardware walks tables whatever the CPU runs. */
	mmu_check_reachable(cpu, (mm ? MMU_PAGE_BITS : 0) |
					 (tlb_adapter_is_leaving(cpu) ? 0 : MMU_TABLE_BIT));
}

static void check_each_step(void)
{
	if (&tlb_rules)
		tlb_rules.each_step();
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		if (adapter_online_cpus() & BIT(cpu))
			check_cpu(cpu);
	}
}

static void check_frames(const pgd_t *pgd)
{
	unsigned int mapped = 0;

	for (unsigned int i = 0; i < MMU_NR_ENTRIES; i++)
		mapped |= pgd->entries[i] ? BIT(pgd->entries[i] >> PTE_FRAME_SHIFT) : 0;
	for (unsigned int page = 0; page < MMU_NR_PAGES; page++) {
		const struct mm_victim *victim = &tlb_world.batched[page].victim;

		if (victim->entry && victim->mm->pgd == pgd)
			mapped |= BIT(pte_frame(victim->entry));
	}
	if (mapped != pgd->frames_in_use)
		env_violation("AS-ASKED", "frames %#x are mapped, and %#x allocated", mapped,
			      pgd->frames_in_use);
}

static void check_at_rest(void)
{
	if (&tlb_rules)
		tlb_rules.at_rest();
	tlb_adapter_check_at_rest();
	for_each_model_task(number)
	{
		const struct mm_struct *mm = tlb_adapter_mm(model_tasks[number].task);

		if (mm)
			check_frames(mm->pgd);
	}
}

static u64 outcome(void)
{
	return &tlb_rules ? tlb_rules.outcome() : 0;
}

static const struct lock_rule lock_order[] = {
	{ .name = "vma_locks[page]" },
	{ .name = "ptl" },
	{ .name = "alloc_lock" },
	{ .name = "pi_lock", .irqs_off = "IRQS-OFF" },
	{ .name = "rq->__lock", .irqs_off = "IRQS-OFF" },
	{ 0 },
};

static const struct check_op *const kernel_ops[] = { &op_resume, &op_take_ipi, &op_reap, NULL };

static const char *refusal(const struct scenario *scenario)
{
	for (unsigned int i = 0; i < CHECK_MAX_OPS; i++) {
		if (scenario->ops[i].op == &op_preempt_vcpu)
			return needs_guest();
	}
	return NULL;
}

/* One flush or IPI too many is safe. */
static const char *const policy_rules[] = { "MASK-EXACT",    "GEN-CURRENT", "NO-SELF-IPI",
					    "RANGE-BOUNDED", "COVERAGE",    NULL };

const struct check_subsystem tlb_subsystem = {
	.lock_order = lock_order,
	.kernel_ops = kernel_ops,
	.each_step = check_each_step,
	.at_rest = check_at_rest,
	.outcome = outcome,
	.model = tlb_adapter_model,
	.policy_rules = policy_rules,
	.refusal = refusal,
	.can_reach = tlb_adapter_can_reach,
};
