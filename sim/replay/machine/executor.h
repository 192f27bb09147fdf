/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of a machine's driver share. Nothing here knows which variant it drives. */
#ifndef SCHEDLAB_EXECUTOR_H
#define SCHEDLAB_EXECUTOR_H

#include <env.h>

#include "variant.h"

/* How far a variant's hrtick may be from the end of the slice. */
#define HRTICK_TOLERANCE_NS 5000

/* Objects by their number in the operations. Starts zeroed. */
struct slots {
	void **objects;
	size_t capacity;
};

/* The driver's own record of who shares an mm, which the validators compare with the mm's. */
struct process {
	struct mm_struct *mm; /* with a reference */
	struct task_struct **members;
	unsigned int nr_members, capacity;
	uint64_t id;
	uint64_t flushes;
	struct cpumask visited; /* where it has run since page tables were last freed */
	struct slots last_holders; /* by CID, the runqueue where it was last seen in use */
	size_t verify_credit;
	struct slots seen_owners; /* by CID, the task that the observer was last shown */
	unsigned int nr_seen_owners;
};

struct executor {
	bool verify;
	bool excluding; /* the last operation was not counted, for a filter */
	struct replay_observer *observer;
	uint64_t nr_processes;
	int32_t highest_cid;
	uint64_t switches;
	uint64_t stale_mask_ipis;
	uint64_t widened_affinities;
};

extern struct executor executor;

/* machine.c */
void bad_operation(const char *detail) __attribute__((noreturn));
void *must_have(void *memory);
void **slot_for(struct slots *slots, uint32_t number);
void check_cpu_number(uint32_t cpu);
void execute_inner(const struct op *op);

/* tasks.c */
void tasks_shutdown(void);
struct task_struct *task_by_number(uint32_t number);
uint32_t number_of(const struct task_struct *task);
struct process *process_of(const struct task_struct *task);
void for_each_process(void (*visit)(const struct process *process));
void fetch_task(struct task_struct *task);
void execute_fork(const struct op_fork *fork);
void execute_exec(void);
void execute_exit(void);
void execute_release(uint32_t number);
void execute_migrate(const struct op_migrate *migrate);
void execute_affinity(const struct op_affinity *affinity);

/* scheduler.c */
void scheduler_boot(bool by_deadline);
void prepare_schedule(const struct op *op);
void complete_schedule(void);
void execute_queue(const struct op *op);
void execute_tick(void);
bool stream_will_end_slice(int64_t expiry);

/* timers.c */
void timers_shutdown(void);
size_t nr_queued_timers(unsigned int cpu);
void execute_timer_start(const struct op_timer *start);
void execute_timer_cancel(uint32_t number);
void execute_interrupt(const struct op *op);
void hrtick_expired(void);
void catch_up(unsigned int cpu, int64_t until);

/* memory.c */
void execute_flush(const struct op_flush *flush);
void touch_memory(void); /* only if asked to verify */
void note_visit(void);
void count_stale_mask(const struct process *process, const struct cpumask *targets);

/* observe.c; only if there is an observer */
void observe_cpu(unsigned int cpu);
void observe_process(struct process *process, const struct task_struct *newcomer); /* or NULLs */
void observe_op(const struct op *op, const struct task_struct *before);

/* verify.c; these do nothing unless asked to verify */
void verify_boot(void);
void verify_process(struct process *process);
void verify_task(struct task_struct *task);
void verify_timer(const struct hrtimer *timer);
void verify_flush(const struct mm_struct *mm);
void verify_cpu(unsigned int cpu);
void verify_machine(void);

#endif /* SCHEDLAB_EXECUTOR_H */
