/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A discrete-event model of a machine, which decides who runs where and when.
 * The world visits the CPU whose next event is earliest, and everything that
 * follows happens on that CPU, @this_cpu, in no time. All arithmetic is on
 * integers and ties go to the lower CPU, so every host gives the same stream.
 */
#ifndef SCHEDLAB_WORLD_H
#define SCHEDLAB_WORLD_H

#include <sys/param.h>
#include <sys/queue.h>

#include "tree.h"
#include "workload.h"

#define USEC  INT64_C(1000)
#define MSEC  (1000 * USEC)
#define NEVER INT64_MAX

#define TICK_NS (4 * MSEC)

/* From the pipe-counted-time capture; docs/workloads.md says how. */
#define SWITCH_NS 7150
#define WAKEUP_NS 6000

/* A piece of a program. It runs once the task has done the work that it asked for. */
typedef void (*step_fn)(struct world *world, struct task *self);

struct timer {
	struct tree_node node;
	struct cpu *cpu; /* that has it queued, or NULL */
	struct op_timer op;
	void (*expire)(struct world *world, struct timer *timer); /* may be NULL */
	struct task *task;
};

enum task_state {
	TASK_NEW,
	TASK_RUNNABLE,
	TASK_SLEEPING,
	TASK_RECEIVING,
	TASK_JOINING,
	TASK_BLOCKED, /* until task_wake() */
	TASK_MOVING, /* off a CPU that it may no longer use */
	TASK_DEAD,
};

struct task {
	SLIST_ENTRY(task) unused_link;
	uint32_t id;
	enum task_state state;
	struct cpu *cpu;
	struct task *parent;
	uint32_t nr_children;
	uint32_t inbox; /* messages not yet received */
	int64_t work_ns; /* left before the next step */
	int64_t overhead_ns; /* the part of that which is the kernel's */
	int64_t computed_ns; /* so far, without the kernel's part */
	int64_t spin_until; /* the work ends then, however much of it was done; or 0 */
	step_fn step;
	const uint64_t *allowed; /* the words of a struct cpu_set, or NULL for all CPUs */
	bool pinned; /* @allowed has only one of the machine's CPUs */

	int64_t vruntime;
	int64_t deadline;
	int64_t lag; /* while off the runqueue */
	uint64_t arrival; /* a serial number for joining the runqueue; 0 while off it */
	bool delayed; /* blocked, but queued until it has made up for running ahead */

	/* The program's own, zero after a fork. */
	struct task *peer;
	uint32_t round;
	int64_t parameter;
	void *data;

	struct tree_node run_node;
	struct tree_node move_node;
	struct timer sleep;
	struct timer timeout;
};

struct cpu {
	uint32_t id;
	uint32_t nr_queued; /* @curr and the delayed tasks too */
	struct task *curr; /* NULL when idle */
	int64_t vruntime_sum;
	int64_t clock; /* @curr has been charged up to here */
	int64_t resched_at;
	int64_t next_expiry;
	int64_t due; /* its next event */

	uint32_t nr_delayed;
	uint32_t noted_load; /* where it is in the world's @by_load */
	int64_t picked_at;
	int64_t picked_deadline; /* while @curr still has this one, it runs on if eligible */
	int64_t last_idle_ns;
	struct tree_node *queue; /* its tasks but @curr, by deadline */
	struct tree_node
		*movable; /* of those, the runnable and unpinned, by affinity and arrival */

	struct tree_node *timers; /* by hard expiry */
	struct timer tick;
	struct timer hrtick;
};

struct cpu_set {
	uint64_t words[WORKLOAD_MAX_CPUS / 64];
	uint32_t count;
};

struct op_buffer {
	struct op *ops;
	size_t count;
};

/* A CPU's next event above its id. */
typedef unsigned __int128 due_key;

struct world {
	struct machines *machines;
	void *context; /* the program's own */
	bool stopped;
	uint64_t nr_emitted;
	int64_t end; /* nothing happens after this */
	uint64_t random_state;
	uint64_t last_serial;
	int64_t now;
	int64_t slice_ns;

	uint32_t nr_cpus;
	struct cpu *cpus;
	struct cpu *this_cpu;
	due_key *earliest; /* a tournament tree: the root is 1, the leaves start at nr_cpus */
	struct cpu_set all;
	struct cpu_set idle;
	struct cpu_set overloaded; /* and with a task that can move */
	struct cpu_set *by_load;
	uint32_t least_load;

	struct task *tasks;
	SLIST_HEAD(, task) unused;
	uint32_t nr_tasks;

	struct op_buffer interrupt;
	struct op_buffer schedule;
	struct op_buffer *inside; /* where operations go instead of to the machines, or NULL */
};

static inline bool task_may_run_on(const struct task *task, const struct cpu *cpu)
{
	return !task->allowed || task->allowed[cpu->id / 64] >> cpu->id % 64 & 1;
}

static inline void task_add_overhead(struct task *task, int64_t ns)
{
	task->work_ns += ns;
	task->overhead_ns += ns;
}

/* world.c. Destroy a world even if it could not be set up. */
bool world_init(struct world *world, struct machines *machines, const struct workload_run *run,
		size_t max_tasks);
void world_destroy(struct world *world);
bool world_advance(struct world *world); /* by one event; false if none is left */
void world_update(struct world *world, struct cpu *cpu); /* after a change to its next event */
void world_emit(struct world *world, struct op op);
int64_t world_random(struct world *world, int64_t min, int64_t max);

/* fair.c */
void fair_charge(struct world *world, struct cpu *cpu);
void fair_update(struct world *world, struct cpu *cpu);
void fair_resched(struct world *world, struct cpu *cpu);
void fair_enqueue(struct world *world, struct task *task);
void fair_dequeue(struct world *world, struct task *task);
void fair_yield(struct world *world);
void fair_requeue_delayed(struct world *world, struct task *task);
struct task *fair_pick_next(struct world *world);
int64_t fair_deadline(const struct world *world, const struct cpu *cpu);
int64_t fair_switch_to(struct world *world, struct task *next); /* returns its slice's end */

/* balance.c */
void balance_init_cpu(struct world *world, struct cpu *cpu);
void balance_note_load(struct world *world, struct cpu *cpu);
void balance_add_waiting(struct task *task); /* runnable and queued, but not running */
void balance_remove_waiting(struct task *task);
bool balance_is_pinned(const struct world *world, const struct task *task);
void balance_place(struct world *world, struct task *task, bool sync);
struct task *balance_pull(struct world *world);
void balance_push(struct world *world);

/* timer.c */
void timer_init_cpu(struct cpu *cpu);
void timer_start(struct world *world, struct timer *timer, int64_t expires, int64_t slack);
void timer_cancel(struct world *world, struct timer *timer);
void timer_set_hrtick(struct world *world, struct cpu *cpu, int64_t slice_end);
void timer_start_tick(struct world *world);
void timer_run_expired(struct world *world);

/*
 * task.c: what a program can do, as the running task. A step ends with one call
 * that names the next step, or with task_exit().
 */
void task_compute(struct world *world, int64_t ns, step_fn next);
void task_spin(struct world *world, int64_t until, step_fn next);
void task_sleep(struct world *world, int64_t until, int64_t slack, step_fn next);
void task_block(struct world *world, step_fn next);
void task_set_affinity(struct world *world, const uint64_t *allowed, step_fn next);
void task_receive(struct world *world, step_fn next);
void task_join(struct world *world, step_fn next); /* all its children */
void task_exit(struct world *world, struct task *self);

/* A child waits for task_start(). Until a task has exited, children lie in order in memory. */
struct task *task_fork(struct world *world, enum op_fork_kind kind, step_fn first);
struct task *task_fork_named(struct world *world, enum op_fork_kind kind, step_fn first,
			     const char *name);
void task_hand_to_parent(struct world *world, struct task *child); /* as CLONE_PARENT does */
void task_start(struct world *world, struct task *child);
void task_wake(struct world *world, struct task *blocked);
void task_run_children(struct world *world); /* start them all, join them and exit */
void task_send(struct world *world, struct task *to);
void task_flush(struct world *world, int64_t pages, bool freed_tables);
void task_release(struct world *world, struct task *task);

#endif /* SCHEDLAB_WORLD_H */
