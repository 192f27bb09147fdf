/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The machine under the checked code: CPUs, the contexts that run on them, and
 * the steps that take it from one state to the next.
 *
 * A context is a stack with an operation on it. Each task has one, so that it
 * can be preempted and migrated in the middle of an operation, and each CPU has
 * a few for what runs above its current task.
 */
#ifndef _CHECK_STEP_H
#define _CHECK_STEP_H

#include <setjmp.h>

#include <scenario.h>

#include "frame.h"

#define MAX_NESTING  3
#define MAX_CONTEXTS (NR_CPUS * (MAX_NESTING + 1) + CHECK_MAX_TASKS)
#define MAX_OPS	     (CHECK_MAX_OPS + CHECK_MAX_POOL + 8)
#define MAX_MOVES    2048
#define MAX_CHOICES  8
#define MAX_OBJECTS  40

/* In a state. */
struct cpu {
	struct task_struct *task;
	int preempt_count;
	u8 task_context;
	u8 nesting;
	u8 raised_vectors;
	bool irqs_disabled;
};

/* In a state. */
struct context {
	u64 locks_held;
	u64 unpublished : MAX_OBJECTS; /* it has allocated these, and nobody else can know yet */
	u64 is_interrupt : 1;
	u64 races_allowed : 7; /* the data_race()s that it is in */
	u64 stack_bytes : 16; /* zero unless an operation is in flight */
};

#define MOVE_CONTINUE 0xff

/* Continue what a CPU is doing, or begin an operation there. */
struct move {
	u8 cpu;
	u8 op;
	u8 arg;
	bool owed; /* it needs no help from the workload, so liveness may rely on it */
};

/*
 * One transition. @length and @visible_at record what the reductions decided,
 * so that a replay does not depend on what they had learnt.
 */
struct step {
	struct move move;
	u8 nr_choices;
	u8 choices[MAX_CHOICES];
	u8 alternatives[MAX_CHOICES];
	u32 length; /* the points that it ran through */
	u32 visible_at; /* which of them was a shared access, from 1, or 0 */
};

enum step_mode {
	STEP_EXPLORE, /* choices beyond those given are 0 */
	STEP_RANDOM, /* they are random */
	STEP_REPLAY, /* everything is as recorded */
};

/* What a step ends in, other than a state: a longjmp() to machine.escape. */
enum escape {
	ESCAPE_VIOLATION = 1,
	ESCAPE_MISMATCH, /* the recorded step does not fit */
	ESCAPE_LIMIT,
};

struct machine {
	const struct scenario *scenario;
	unsigned int nr_cpus, nr_tasks, nr_contexts;
	bool weak;
	bool reduce;
	bool dominance; /* one of the reductions */
	const char *ignored; /* ",NAME,NAME,": invariants to search past */
	const char *exposed; /* likewise: known bugs not to steer round */
	bool strict; /* policy rules fail */
	unsigned int imposed_limit; /* on the operations that had none: see finite_below */
	bool budgeted; /* random runs ignore the budgets */

	struct op_budget ops[MAX_OPS];
	bool op_began[MAX_OPS];
	unsigned int nr_ops;

	/*
	 * For each operation, and then for the pool. It is part of a state but not of its
	 * image, and may only ever forbid a move: see dominance.c.
	 */
	u8 ops_used[MAX_OPS / 8 * 8 + 8];

	/* These point into the state. */
	struct cpu *cpus;
	struct context *contexts;
	u8 *phase;
	bool *is_cut;

	/* The step that is running. */
	struct step *step;
	enum step_mode mode;
	unsigned int cpu;
	unsigned int context;
	unsigned int next_choice;
	u32 points;
	bool committed;
	bool read_stale;
	u64 nr_steps;

	/* A setup or an invariant is running, which broken code can trap in a loop too. */
	volatile bool in_scenario;

	/* Something was learnt that makes the states found so far unfit. */
	bool relearnt;

	/* Counts every change to what the explorer remembers outside the state: see workers.c. */
	u64 lessons;

	sigjmp_buf escape;
	struct env_violation violation;
	uintptr_t unmodelled; /* the symbol or instruction that the search gave up at */
	uintptr_t access_pc; /* of the last call, if that was an access */
	unsigned int failed_context;
};

extern struct machine machine;

/* The explorer's own stack counts as a context, during setup and instant operations. */
#define HOST_CONTEXT MAX_CONTEXTS

/* Set a flag that is kept outside the state. */
static inline void machine_note(bool *flag)
{
	if (!*flag) {
		*flag = true;
		machine.lessons++;
	}
}

static inline struct cpu *this_cpu(void)
{
	return &machine.cpus[machine.cpu];
}

static inline bool machine_is_serial(void)
{
	return machine.scenario->serial || *machine.phase != PHASE_RACE;
}

void machine_boot(void);
unsigned int machine_moves(struct move *moves);
unsigned int keep_owed_moves(struct move *moves, unsigned int nr_moves);
void machine_step(struct step *step, enum step_mode mode);

/* Advance to the step's next combination of choices. Returns false after the last. */
bool step_next_choices(struct step *step);

/* Run the invariants. Returns true if the state is at rest. */
bool machine_check_state(void);
bool machine_in_flight(void);

unsigned int machine_choose(unsigned int n);
unsigned int cpu_top_context(unsigned int cpu);
struct frame *context_frame(unsigned int context);
bool context_is_preempted(unsigned int context);
void context_name(unsigned int context, char *name, size_t size);
unsigned int machine_new_task_context(void);
unsigned int task_context(const struct task_struct *task);

/* @list is ",NAME,NAME,". */
bool is_listed(const char *name, const char *list);
bool machine_ignores(const char *invariant);
void machine_fail(const char *invariant, const char *fmt, ...)
	__attribute__((noreturn, format(printf, 2, 3)));
void machine_give_up(enum escape why, const char *reason) __attribute__((noreturn));

#endif /* _CHECK_STEP_H */
