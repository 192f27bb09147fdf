/* SPDX-License-Identifier: GPL-2.0-only */
/* Interrupt entry and exit, softirqs, and the return to user mode. */
#ifndef _ENV_ENTRY_H
#define _ENV_ENTRY_H

#include <linux/types.h>

struct task_struct;

enum irq_vector {
	CALL_FUNCTION_VECTOR,
	IRQ_WORK_VECTOR,
	LOCAL_TIMER_VECTOR,
	NR_IRQ_VECTORS,
};

/* What an interrupt interrupted, which decides the way out of it. */
enum irq_origin {
	IRQ_FROM_USER,
	IRQ_FROM_KERNEL,
	IRQ_FROM_IDLE,
	IRQ_FROM_GUEST, /* KVM calls the handler with a frame that says interrupts were off */
};

/*
 * Take an interrupt on this CPU, which has them on. If a reschedule is pending
 * and allowed, the way out calls schedule(), so current may change.
 */
void env_interrupt(enum irq_vector vector, enum irq_origin from);

/* Where the current task is between two operations of the driver. */
enum irq_origin env_resting_origin(void);

/* Run the current task's pending work, as at the end of a system call. */
void syscall_exit_to_user_mode(void);

/* The only softirq here is the hrtimer's. */
void raise_timer_softirq(void);

/* Have @t, which is current, run @work before it next returns to user mode. */
void task_work_add(struct task_struct *t, struct callback_head *work);

#endif /* _ENV_ENTRY_H */
