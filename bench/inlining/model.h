/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What paths/switch.c needs of a kernel: one runqueue, two tasks, and the
 * functions that Linux keeps in other files, where no compiler can inline them.
 */
#ifndef INLINING_MODEL_H
#define INLINING_MODEL_H

#include <linux/compiler.h>

#define TASK_DEAD 0x80

/* Preemption is off twice across a switch: by schedule(), and by the runqueue lock. */
#define SWITCH_PREEMPT_COUNT 2

struct model_rq;

struct model_mm {
	int mm_count;
	bool sync_core;
};

struct model_task {
	unsigned long *sp; /* first, for __switch_to_asm() */
	unsigned int state;
	int on_cpu;
	struct model_mm *mm, *active_mm;
	struct model_task *peer; /* the other task */
	void (*task_dead)(struct model_task *task);
	void *plug;
	struct model_callback *notifiers;
};

struct model_callback {
	struct model_callback *next;
	void (*func)(struct model_rq *rq);
};

struct model_rq {
	int lock;
	bool core_enabled;
	struct model_rq *core;
	struct model_task *curr;
	struct model_mm *prev_mm;
	struct model_callback *balance_callback;
	unsigned long nr_switches;
};

struct model_cpu {
	struct model_rq rq;
	struct model_mm *loaded_mm;
	int preempt_count;
	bool irqs_disabled;
	bool vtime_active;
	bool perf_sched_cb;
};

/* Static keys in Linux, and all off. Here each costs a test that is never taken. */
struct model_keys {
	bool sched_core, context_tracking, nohz_full, perf_sched_events, preempt_notifiers;
};

extern struct model_cpu model_cpu;
extern struct model_keys model_keys;

/*
 * Make the caller one task, and give the CPU a second one that will start in
 * @function, on the stack that ends at @stack_end.
 */
void model_fork(void (*function)(struct model_task *prev), unsigned long *stack_end);
const char *model_check(unsigned long operations);

struct model_task *__switch_to_asm(struct model_task *prev, struct model_task *next);
void model_spin_lock(int *lock);
void model_switch_mm(struct model_mm *mm);

/* Stands for each function that a plain switch never calls. */
void model_slow_path(const char *name, const void *argument);

#endif /* INLINING_MODEL_H */
