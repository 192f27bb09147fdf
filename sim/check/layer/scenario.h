/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A scenario is a starting state and a set of operations. The explorer lets any
 * enabled operation begin on any CPU at any moment, as long as its budget lasts.
 * Most are generated: see family.h. docs/checker.md walks through both kinds.
 *
 * A scenario's static variables are part of the state. Its own plain accesses
 * are not scheduling points, so they serve as ghost variables.
 */
#ifndef _CHECK_LAYER_SCENARIO_H
#define _CHECK_LAYER_SCENARIO_H

#include <layer.h>

#define CHECK_MAX_TASKS	 12 /* besides the idle tasks */
#define CHECK_MAX_OPS	 20
#define CHECK_MAX_POOL	 32
#define CHECK_MAX_COVERS 16

struct check_start;
struct scenario;

enum op_kind {
	/* Runs in the current task, which has nothing else in flight. It must not schedule. */
	OP_TASK,
	/* Runs above the current task, if that can be preempted. It may schedule. */
	OP_PREEMPT,
	/* Runs above whatever the CPU is doing, if interrupts are on. It may schedule. */
	OP_INTERRUPT,
	/* Hardware or time: one step, at any moment. It takes no locks. */
	OP_INSTANT,
};

enum op_chance {
	OP_NO,
	OP_MAY,
	/* The kernel owes this, and liveness may rely on it. Only for one without a budget. */
	OP_MUST,
};

/**
 * struct check_op - Something that can begin on a CPU
 * @name:	For stories, and for the printed bounds
 * @kind:	Where it runs, and so when it can begin
 * @nr_args:	It comes in variants 0 to @nr_args - 1. Zero means one.
 * @per_task:	A variant is a task's number, so those of tasks that cannot exist are skipped
 * @enabled:	Runs as that CPU, and changes nothing. Without it, always OP_MAY.
 * @run:	The operation. Its first lines run in the same step as @enabled.
 * @arg_name:	Optional: what a variant is called in a story
 * @refusal:	Optional: why the adapter cannot serve it, or NULL if it can. Families leave it out.
 */
struct check_op {
	const char *name;
	enum op_kind kind;
	unsigned int nr_args;
	bool per_task;
	enum op_chance (*enabled)(unsigned int arg);
	void (*run)(unsigned int arg);
	const char *(*arg_name)(unsigned int arg);
	const char *(*refusal)(void);
};

struct op_budget {
	const struct check_op *op;
	unsigned int times; /* zero for no limit; random runs have none */
};

/* A budget that operations share. */
struct op_pool {
	unsigned int any;
	const struct check_op *of[CHECK_MAX_POOL];
};

/*
 * Operations overlap only in the race, and spend their own budgets only there. A
 * phase may end whenever nothing is in flight. What the kernel owes runs in all.
 */
enum check_phase {
	PHASE_OPENING,
	PHASE_RACE,
	PHASE_CLOSING,
	NR_PHASES,
};

/**
 * struct lock_rule - One rank of a subsystem's lock order
 * @name:	The end of the expression that the lock is initialised with
 * @irqs_off:	If set, the invariant broken by taking it with interrupts on
 */
struct lock_rule {
	const char *name;
	const char *irqs_off;
};

/**
 * struct check_subsystem - What the scenarios of one subsystem have in common
 * @lock_order:	Outermost first, ending in an empty rule
 * @kernel_ops:	What the kernel does unasked, in every scenario, ending in NULL
 * @each_step:	Invariants of every state
 * @at_rest:	Invariants of the states with nothing in flight and nothing owed
 * @outcome:	Optional: a state at rest as a number, for comparing two searches
 * @model:	Which of the code is shared with the kernel, and which is model
 * @policy_rules: Optional: the rules that restate a choice of design, ending in NULL.
 *		Breaking one is a note, unless the search is strict. COVERAGE stands for @covers.
 * @refusal:	Optional: why the adapter cannot serve a scenario, or NULL if it can
 * @can_reach:	Optional: whether the adapter can tell that one of @covers was reached
 * @holds_lock_of: Optional, for objects that move from lock to lock: whether the running context
 *		holds the one that covers @address now. It must be true of one context at most.
 */
struct check_subsystem {
	const struct lock_rule *lock_order;
	const struct check_op *const *kernel_ops;
	void (*each_step)(void);
	void (*at_rest)(void);
	u64 (*outcome)(void);
	const char *model;
	const char *const *policy_rules;
	const char *(*refusal)(const struct scenario *scenario);
	bool (*can_reach)(const char *cover);
	bool (*holds_lock_of)(const void *address);
};

/**
 * struct check_adapter - What the code under test needs of the explorer
 * @alignment:		The most that any of its types asks for
 * @percpu_bytes:	A CPU has this room for dynamic data for each CPU, and once more
 * @has_static_locks:	A lock may be used that layer_lock_init() never saw
 * @lists_races:	A data race is listed, and is no failure
 * @is_linux:		It is a Linux tree, so a scenario's @on_linux applies
 */
struct check_adapter {
	size_t alignment;
	size_t percpu_bytes;
	bool has_static_locks;
	bool lists_races;
	bool is_linux;
};

extern const struct check_adapter check_adapter;

enum check_tier {
	TIER_QUICK,
	TIER_TOUR, /* also quick, and done in a moment */
	TIER_DEEP,
};

/**
 * struct scenario - One search
 * @name:	"subsystem/name"
 * @about:	One line
 * @subsystem:	Its invariants and lock order
 * @tier:	Which runs include it
 * @cpus:	Default for check_nr_cpus()
 * @spare_cpus:	The last this many of them run nothing once the setup is over
 * @tasks:	Default for check_nr_tasks()
 * @weak:	Use the weak memory model by default
 * @serial:	One operation at a time: no races, but much larger machines
 * @without:	A bit for each enum env_feature to switch off
 * @setup:	Boots the machine and builds the starting state, with no interleaving
 * @ops:	What can happen. Each must begin at least once.
 * @pools:	What else can happen, in each phase. An empty opening or closing is skipped.
 * @start:	Set if it is generated. None of its @ops need then begin.
 * @covers:	Event keys and check_reach() names that the search must reach
 * @finite_below: Optional, where an operation has no limit: with more states than this, the code
 *		is taken to count something, and the search starts again with a limit
 * @on_linux:	Optional: what differs for a Linux tree, which has no feature to switch off.
 *		Its @cpus, @tasks, @setup, @ops, racing pool and @covers each count if they are set.
 */
struct scenario {
	const char *name;
	const char *about;
	const struct check_subsystem *subsystem;
	enum check_tier tier;
	unsigned int cpus;
	unsigned int spare_cpus;
	unsigned int tasks;
	bool weak;
	bool serial;
	u64 without;
	void (*setup)(void);
	struct op_budget ops[CHECK_MAX_OPS];
	struct op_pool pools[NR_PHASES];
	const struct check_start *start;
	const char *covers[CHECK_MAX_COVERS];
	unsigned int finite_below;
	const struct scenario *on_linux;
};

#define ON_LINUX(...) .on_linux = (&(const struct scenario){ __VA_ARGS__ })

#define CHECK_SCENARIO(id)                                               \
	static const struct scenario id;                                 \
	static const struct scenario *const id##_entry                   \
		__attribute__((used, section("check_scenarios"))) = &id; \
	static const struct scenario id

unsigned int check_this_cpu(void);
unsigned int check_nr_cpus(void);
unsigned int check_nr_acting_cpus(void); /* all but the spare ones */
unsigned int check_nr_tasks(void);

/* The scenario is serial, or this is its opening or closing. */
bool check_is_serial(void);
bool check_is_weak(void);
bool check_is_reduced(void);
bool check_is_setup(void);
u64 check_features_off(void);

/* Within an operation: the search tries every value below @n. */
#define check_choose(n) ((unsigned int)__call(CALL_CHOOSE, n, 0, 0))

/* Note that something listed in @covers has happened. @what must be a literal. */
void check_reach(const char *what);

/*
 * An adapter calls this where a known bug of Linux is about to strike. If it
 * returns true, the adapter steers round the bug, as its smallest fix would, or
 * failing that calls check_cut(). So no failure of such a search is the known
 * bug's doing. Another search, for which this is false, shows the bug itself.
 */
#define check_avoids(bug) ((bool)__call(CALL_AVOID, bug, 0, 0))

/* Within an operation that is not OP_INSTANT: nothing that follows this state is searched. */
#define check_cut() ((void)__call(CALL_CUT, 0, 0, 0))

/* Below check_nr_tasks(), and unique among the tasks that exist. Not for idle tasks. */
unsigned int check_task_number(const struct task_struct *task);

enum task_activity {
	TASK_RESTING, /* no operation in flight */
	TASK_BUSY,
	TASK_SPINNING, /* stopped at cpu_relax() */
	TASK_BLOCKED, /* wants a lock that is held */
};

enum task_activity check_task_activity(const struct task_struct *task);
struct task_struct *check_cpu_current(unsigned int cpu);

/* Operations that run above @cpu's current task, counting the caller if it is one. */
unsigned int check_cpu_nesting(unsigned int cpu);
bool check_cpu_preemptible(unsigned int cpu);
bool check_cpu_irqs_disabled(unsigned int cpu);

bool check_irq_raised(unsigned int cpu, unsigned int vector);
void check_irq_acknowledge(unsigned int vector);

/*
 * The guards that the running context has on a task's fields, whichever CPU the
 * task is on. The explorer asks, and scenarios/tasks.c answers.
 */
enum task_guard {
	TASK_GUARD_RQ, /* it holds the task's runqueue lock */
	TASK_GUARD_STILL, /* no other context can run the task or switch to or from it */
	TASK_GUARD_PICKED, /* it is the switch that moves the task or takes it off its CPU */
	NR_TASK_GUARDS,
};

unsigned int model_task_guards(const struct task_struct *task);

/* The running context is that of an OP_PREEMPT operation. */
bool check_in_switch(void);

/* Make the @nth allocation from now fail, if it comes before the next scheduling point. */
void check_fail_allocation(unsigned int nth);

/* False once the object that @ptr points into has been freed. */
bool check_object_alive(const void *ptr);

/* At rest: the type of an object that nothing points to any more, or NULL. */
const char *check_find_leak(void);

#endif /* _CHECK_LAYER_SCENARIO_H */
