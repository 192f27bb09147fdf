// SPDX-License-Identifier: GPL-2.0-only
/* Which moves a state has, and making one. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "explorer.h"

struct machine machine;
uintptr_t check_host_sp;

static void escape(enum escape why) __attribute__((noreturn));
static void escape(enum escape why)
{
	check_host_sp = 0;
	if (machine.step && machine.mode != STEP_REPLAY)
		machine.step->length = machine.points;
	machine.step = NULL;
	machine.in_scenario = false;
	machine.failed_context = machine.context;
	machine.context = HOST_CONTEXT;
	poisoned_read = 0;
	finish_plain_access();
	siglongjmp(machine.escape, why);
}

void machine_fail(const char *invariant, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(machine.violation.detail, sizeof(machine.violation.detail), fmt, args);
	va_end(args);
	machine.violation.invariant = invariant;
	/* A model that has run out of room says nothing against the code. */
	escape(strcmp(invariant, "LIMIT") == 0 ? ESCAPE_LIMIT : ESCAPE_VIOLATION);
}

void machine_give_up(enum escape why, const char *reason)
{
	snprintf(machine.violation.detail, sizeof(machine.violation.detail), "%s", reason);
	machine.violation.invariant = NULL;
	escape(why);
}

static void call_scenario(void (*function)(void))
{
	machine.in_scenario = true;
	if (function)
		function();
	poison_settle(NULL);
	machine.in_scenario = false;
}

void machine_boot(void)
{
	machine.context = HOST_CONTEXT;
	machine.nr_contexts = machine.nr_cpus * (MAX_NESTING + 1) + machine.nr_tasks;
	memory_init();
	machine.cpus = arena_carve(machine.nr_cpus * sizeof(struct cpu));
	machine.contexts = arena_carve(machine.nr_contexts * sizeof(struct context));
	budget_init();
	heap_init();
	call_scenario(machine.scenario->setup);
}

/* Each CPU has its idle task's context and then its nested ones. The tasks follow. */
static unsigned int cpu_context(unsigned int cpu, unsigned int nesting)
{
	return cpu * (MAX_NESTING + 1) + nesting;
}

unsigned int task_context(const struct task_struct *task)
{
	const struct object *object = heap_object(task);

	if (!object)
		machine_fail("LIFETIME", "a CPU runs something that is not a task");
	return object->context;
}

/* A slot keeps its stack for the whole run. The first task that a CPU makes is its idle task. */
unsigned int machine_new_task_context(void)
{
	static unsigned int nr_slots;

	if (!this_cpu()->task)
		return cpu_context(machine.cpu, 0);
	if (nr_slots == machine.nr_tasks)
		machine_give_up(ESCAPE_LIMIT, "the scenario needs more tasks than it was given");
	return cpu_context(machine.nr_cpus, 0) + nr_slots++;
}

unsigned int check_task_number(const struct task_struct *task)
{
	return task_context(task) - cpu_context(machine.nr_cpus, 0);
}

void context_name(unsigned int context, char *name, size_t size)
{
	unsigned int first_task = cpu_context(machine.nr_cpus, 0);

	if (context >= first_task)
		snprintf(name, size, "T%u", context - first_task);
	else if (context % (MAX_NESTING + 1))
		snprintf(name, size, "CPU%u", context / (MAX_NESTING + 1));
	else
		snprintf(name, size, "idle%u", context / (MAX_NESTING + 1));
}

unsigned int cpu_top_context(unsigned int cpu)
{
	const struct cpu *state = &machine.cpus[cpu];

	return state->nesting ? cpu_context(cpu, state->nesting) : state->task_context;
}

struct frame *context_frame(unsigned int context)
{
	unsigned int bytes = machine.contexts[context].stack_bytes;

	return bytes ? (struct frame *)(stack_top(context) - bytes) : NULL;
}

bool context_is_preempted(unsigned int context)
{
	for (unsigned int cpu = 0; cpu < machine.nr_cpus; cpu++) {
		if (cpu_top_context(cpu) == context)
			return false;
	}
	return context_frame(context);
}

bool machine_in_flight(void)
{
	for (unsigned int i = 0; i < machine.nr_contexts; i++) {
		if (machine.contexts[i].stack_bytes)
			return true;
	}
	return false;
}

static bool can_begin(enum op_kind kind, const struct cpu *cpu)
{
	switch (kind) {
	case OP_TASK:
		return !cpu->nesting && !context_frame(cpu->task_context);
	case OP_PREEMPT:
		return !cpu->nesting && !cpu->irqs_disabled && !cpu->preempt_count;
	case OP_INTERRUPT:
		return cpu->nesting < MAX_NESTING && !cpu->irqs_disabled;
	default:
		return true;
	}
}

static struct move *add_beginnings(struct move *move, const struct move *end, unsigned int index)
{
	const struct check_op *op = machine.ops[index].op;
	unsigned int arg = 0;

	if (!can_begin(op->kind, this_cpu()))
		return move;
	do {
		enum op_chance chance = op->enabled ? op->enabled(arg) : OP_MAY;

		if (chance != OP_NO)
			*move++ = (struct move){ machine.cpu, index, arg, chance == OP_MUST };
		if (move == end)
			machine_give_up(ESCAPE_LIMIT, "a state has too many moves");
		if (op->per_task && arg + 1 == machine.nr_tasks)
			arg = CHECK_MAX_TASKS - 1;
	} while (++arg < op->nr_args);
	return move;
}

static unsigned int list_moves(struct move *moves, bool owed_only)
{
	struct move *move = moves;
	unsigned int nr_ops = 0;
	u8 ops[MAX_OPS];

	if (*machine.is_cut)
		return 0;
	for (unsigned int i = 0; i < machine.nr_ops; i++) {
		if (budget_may_be_owed(i) || (!owed_only && budget_allows(i)))
			ops[nr_ops++] = i;
	}
	for (unsigned int cpu = 0; cpu < check_nr_acting_cpus(); cpu++) {
		const struct frame *frame = context_frame(cpu_top_context(cpu));

		/* A hole in the possible mask. */
		if (!machine.cpus[cpu].task)
			continue;
		machine.cpu = cpu;
		if (frame && !lock_blocks(frame))
			*move++ = (struct move){ cpu, MOVE_CONTINUE, 0, true };
		for (unsigned int i = 0; i < nr_ops; i++)
			move = add_beginnings(move, moves + MAX_MOVES - 1, ops[i]);
	}
	return owed_only ? keep_owed_moves(moves, move - moves) : move - moves;
}

unsigned int machine_moves(struct move *moves)
{
	return list_moves(moves, machine_is_serial() && machine_in_flight());
}

unsigned int keep_owed_moves(struct move *moves, unsigned int nr_moves)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < nr_moves; i++) {
		if (moves[i].owed)
			moves[kept++] = moves[i];
	}
	return kept;
}

/*
 * A copy, since the address of a step differs from run to run. In a register it
 * would become part of the state: clang aligns a frame by pushing one.
 */
static struct move first_move;

static void op_entry(void)
{
	machine.ops[first_move.op].op->run(first_move.arg);
	check_call(CALL_END, 0, 0, 0);
}

/* Every operation starts from the same registers and an empty stack. */
static void begin_context(enum op_kind kind)
{
	struct frame *frame;

	if (kind != OP_TASK)
		this_cpu()->nesting++;
	machine.context = cpu_top_context(machine.cpu);
	machine.contexts[machine.context].is_interrupt = kind == OP_INTERRUPT;
	machine.contexts[machine.context].stack_bytes = sizeof(*frame) + FRAME_ENTRY_PAD;
	frame = context_frame(machine.context);
	memset(frame, 0, sizeof(*frame) + FRAME_ENTRY_PAD);
	frame->kind = CALL_BEGIN;
	frame->pc = (uintptr_t)op_entry;
}

static void run_move(const struct move *move)
{
	if (move->op == MOVE_CONTINUE) {
		machine.context = cpu_top_context(move->cpu);
	} else {
		const struct op_budget *budget = &machine.ops[move->op];

		machine_note(&machine.op_began[move->op]);
		if (!move->owed)
			budget_spend(move->op);
		if (budget->op->kind == OP_INSTANT) {
			story_begin(budget->op, move->arg);
			budget->op->run(move->arg);
			return;
		}
		first_move = *move;
		begin_context(budget->op->kind);
		story_begin(budget->op, move->arg);
	}
	stack_clear_unused(machine.context);
	check_run(context_frame(machine.context));
}

void machine_step(struct step *step, enum step_mode mode)
{
	machine.step = step;
	machine.mode = mode;
	machine.cpu = step->move.cpu;
	machine.next_choice = 0;
	machine.points = 0;
	machine.committed = false;
	machine.read_stale = false;
	machine.nr_steps++;
	if (mode != STEP_REPLAY)
		step->visible_at = 0;

	run_move(&step->move);

	poison_settle(NULL);
	finish_plain_access();
	if (machine.weak)
		weak_forget_history();
	machine.context = HOST_CONTEXT;
	machine.step = NULL;
	if (mode != STEP_REPLAY)
		step->length = machine.points;
	else if (step->length != machine.points)
		machine_give_up(ESCAPE_MISMATCH, "the step stops at another place");
}

unsigned int machine_choose(unsigned int n)
{
	struct step *step = machine.step;
	unsigned int i = machine.next_choice;

	if (n <= 1 || !step)
		return 0;
	if (i == MAX_CHOICES || n > UINT8_MAX)
		machine_give_up(ESCAPE_LIMIT, "a step has too many choices");

	if (i == step->nr_choices && machine.mode != STEP_REPLAY)
		step->choices[step->nr_choices++] = machine.mode == STEP_RANDOM ? random_choice(n) :
										  0;
	if (i >= step->nr_choices || step->choices[i] >= n)
		machine_give_up(ESCAPE_MISMATCH, "the step has other choices");
	step->alternatives[i] = n;
	return step->choices[machine.next_choice++];
}

bool step_next_choices(struct step *step)
{
	for (; step->nr_choices; step->nr_choices--) {
		unsigned int last = step->nr_choices - 1;

		if (++step->choices[last] < step->alternatives[last])
			return true;
	}
	return false;
}

bool machine_check_state(void)
{
	const struct check_subsystem *subsystem = machine.scenario->subsystem;
	static struct move moves[MAX_MOVES];

	if (*machine.is_cut)
		return false;
	call_scenario(subsystem->each_step);
	if (machine_in_flight())
		return false;

	if (list_moves(moves, true))
		return false;
	call_scenario(subsystem->at_rest);
	return true;
}
