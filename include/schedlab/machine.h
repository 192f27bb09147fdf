/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A simulated machine that runs the new concurrency ID, timer and TLB code. It
 * has no policy: you say which task runs where, and when time passes. Each call
 * runs to its end, and the same calls always give the same results.
 *
 * Machines cannot coexist: a process has one at a time. Any thread may use it,
 * but only one call may be in progress.
 *
 * Tasks and timers are numbered from 0, in order of creation, and a number is
 * never used again. A call that fails returns a negative errno:
 *
 *	-EINVAL		not the live machine, a NULL pointer, or a value out of range
 *	-ESRCH		no such task or timer, or the task has exited
 *	-EAGAIN		the task must be running for this, and is not
 *	-ENOMEM		out of memory
 *
 * None of these changes the machine. -ENOTRECOVERABLE means that the code inside
 * has broken one of its own rules, and that the machine can only be destroyed.
 */
#ifndef SCHEDLAB_MACHINE_H
#define SCHEDLAB_MACHINE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define SCHEDLAB_MAX_CPUS   4096
#define SCHEDLAB_MAX_NS	    (INT64_C(1) << 60)
#define SCHEDLAB_PAGE_BYTES 4096

struct schedlab_machine;

/**
 * struct schedlab_expiry - a timer that has run
 * @ns:		when
 * @timer:	which
 * @cpu:	where
 */
struct schedlab_expiry {
	int64_t ns;
	int timer;
	unsigned int cpu;
};

/**
 * schedlab_machine_create() - start a machine with idle CPUs, at time 0
 * @cpus:	how many, from 1 to SCHEDLAB_MAX_CPUS
 * @machine:	where to store it
 *
 * Return: 0, -EBUSY if the process already has a machine, or another error.
 */
int schedlab_machine_create(unsigned int cpus, struct schedlab_machine **machine);

/**
 * schedlab_machine_destroy() - free a machine with its tasks and timers
 * @machine:	the machine
 *
 * Return: 0, or -EINVAL.
 */
int schedlab_machine_destroy(struct schedlab_machine *machine);

/**
 * schedlab_machine_advance() - let time pass until a timer runs
 * @machine:	the machine
 * @until_ns:	the latest time to reach, from the present to SCHEDLAB_MAX_NS
 * @expiry:	where to store the timer
 *
 * Call it until it returns 0. Timers that ran in one interrupt come one by one.
 *
 * Return: 1 if a timer ran, 0 if the time is now @until_ns, or an error.
 */
int schedlab_machine_advance(struct schedlab_machine *machine, int64_t until_ns,
			     struct schedlab_expiry *expiry);

/**
 * schedlab_machine_counter() - read a count since the machine's creation
 * @machine:	the machine
 * @name:	such as "timer.clockevent_programs"
 * @value:	where to store it
 *
 * Return: 0, -ENOENT if there is no such counter, or another error.
 */
int schedlab_machine_counter(struct schedlab_machine *machine, const char *name, uint64_t *value);

/**
 * schedlab_counter_name() - list the counters
 * @index:	from 0. The order may differ between versions.
 *
 * Return: a name in static memory, or NULL after the last.
 */
const char *schedlab_counter_name(size_t index);

/**
 * schedlab_task_spawn() - create a process of one task, allowed on every CPU
 * @machine:	the machine
 *
 * Return: the task, which is not running, or an error.
 */
int schedlab_task_spawn(struct schedlab_machine *machine);

/**
 * schedlab_task_clone() - create a thread
 * @machine:	the machine
 * @task:	a running task, whose address space and affinity the thread gets
 *
 * Return: the new task, which is not running, or an error.
 */
int schedlab_task_clone(struct schedlab_machine *machine, int task);

/**
 * schedlab_task_exec() - give a task an address space of its own
 * @machine:	the machine
 * @task:	a running task. Those that shared its old address space live on.
 *
 * Return: 0, or an error.
 */
int schedlab_task_exec(struct schedlab_machine *machine, int task);

/**
 * schedlab_task_exit() - end a task, and leave its CPU idle
 * @machine:	the machine
 * @task:	a running task
 *
 * Return: 0, or an error.
 */
int schedlab_task_exit(struct schedlab_machine *machine, int task);

/**
 * schedlab_task_set_affinity() - say where a task may run
 * @machine:	the machine
 * @task:	the task. If it is running elsewhere, it stops.
 * @cpus:	CPU numbers, in any order
 * @count:	how many, at least 1
 *
 * Return: 0, or an error.
 */
int schedlab_task_set_affinity(struct schedlab_machine *machine, int task, const unsigned int *cpus,
			       size_t count);

/**
 * schedlab_task_run() - switch a CPU to a task
 * @machine:	the machine
 * @task:	the task. A CPU that it leaves goes idle.
 * @cpu:	the CPU. The task that it was running stops.
 *
 * Return: 0, -EPERM if the task's affinity lacks @cpu, or another error.
 */
int schedlab_task_run(struct schedlab_machine *machine, int task, unsigned int cpu);

/**
 * schedlab_task_stop() - switch a task's CPU to idle
 * @machine:	the machine
 * @task:	a running task
 *
 * Return: 0, or an error.
 */
int schedlab_task_stop(struct schedlab_machine *machine, int task);

/**
 * schedlab_task_cid() - read a concurrency ID, as user space does from rseq
 * @machine:	the machine
 * @task:	a running task
 *
 * Return: a number below the count of CPUs, which no other running task of the
 * address space has, or an error.
 */
int schedlab_task_cid(struct schedlab_machine *machine, int task);

/**
 * schedlab_task_flush() - flush a range from the TLBs, and wait for the other CPUs
 * @machine:	the machine
 * @task:	a running task, which has unmapped the range but kept its page tables
 * @start:	the first address, a multiple of SCHEDLAB_PAGE_BYTES
 * @end:	the one after the last, also a multiple, and above @start
 *
 * Return: 0, or an error.
 */
int schedlab_task_flush(struct schedlab_machine *machine, int task, uintptr_t start, uintptr_t end);

/**
 * schedlab_timer_create() - create a one-shot timer, which lasts as long as the machine
 * @machine:	the machine
 *
 * Return: the timer, or an error.
 */
int schedlab_timer_create(struct schedlab_machine *machine);

/**
 * schedlab_timer_start() - start or restart a timer
 * @machine:	the machine
 * @timer:	the timer
 * @cpu:	the CPU that starts it, and that will run it
 * @expires_ns:	the earliest time to run it, from 0 to SCHEDLAB_MAX_NS
 * @slack_ns:	how much later it may run, to share an interrupt; in the same range
 *
 * A timer that is overdue runs in the next schedlab_machine_advance().
 *
 * Return: 0, or an error.
 */
int schedlab_timer_start(struct schedlab_machine *machine, int timer, unsigned int cpu,
			 int64_t expires_ns, int64_t slack_ns);

/**
 * schedlab_timer_cancel() - cancel a timer, on the CPU that started it
 * @machine:	the machine
 * @timer:	the timer
 *
 * Return: 1 if it was waiting to run, 0 if not, or an error.
 */
int schedlab_timer_cancel(struct schedlab_machine *machine, int timer);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_MACHINE_H */
