/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a machine is asked to do. Traces and workloads both become a stream of
 * these, and the old and the new code execute the same stream. An operation
 * says what the scheduler or a program wanted, never what one kernel made of it.
 *
 * The producer numbers tasks and timers. The numbers index arrays, so keep them
 * small and use them again. Every CPU number is below the machine's count. An
 * operation that makes no sense, such as running a task on two CPUs, ends the
 * replay with the violation BAD-OPERATION.
 */
#ifndef SCHEDLAB_OP_H
#define SCHEDLAB_OP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OP_IDLE_TASK 0 /* of the CPU concerned; the others count from 1 */
#define OP_HRTICK    0 /* in OP_EXPIRE; the other timers count from 1 */
#define OP_NO_SLICE  0
#define OP_FLUSH_ALL (-1)
#define OP_MAX_TIME  (INT64_MAX / 2)

/* Beside each type is its member of the union in struct op. */
enum op_type {
	OP_TIME, /* none: time passes */
	OP_FORK, /* fork */
	OP_EXEC, /* none: the running task gets a new mm */
	OP_EXIT, /* none: the running task gives up its mm */
	OP_RELEASE, /* task: it has exited and is switched out; its number is free again */
	OP_MIGRATE, /* migrate */
	OP_AFFINITY, /* affinity */
	OP_ENQUEUE, /* queue */
	OP_DEQUEUE, /* queue */
	OP_SCHEDULE, /* schedule */
	OP_TICK, /* none: the scheduler's share of the periodic tick */
	OP_TIMER_START, /* timer */
	OP_TIMER_CANCEL, /* timer.id */
	OP_INTERRUPT, /* interrupt */
	OP_EXPIRE, /* timer.id; only inside an interrupt */
	OP_FLUSH, /* flush */
};

struct op;

struct op_list {
	const struct op *ops;
	size_t count;
};

enum op_fork_kind {
	OP_FORK_PROCESS, /* an mm of its own */
	OP_FORK_THREAD, /* the parent's mm */
	OP_FORK_KTHREAD, /* no mm */
};

/* The child starts on this CPU, not running, with its parent's affinity. */
struct op_fork {
	uint32_t child;
	uint32_t parent; /* need not be running; OP_IDLE_TASK for none */
	enum op_fork_kind kind;
	const char *name; /* for pictures; NULL for its parent's */
};

/* For a task that is not running. OP_SCHEDULE fetches its task by itself if need be. */
struct op_migrate {
	uint32_t task;
	uint32_t to_cpu;
};

/* CPU n is bit n % 64 of words[n / 64]. A set with none of the machine's CPUs is ignored. */
struct op_affinity {
	uint32_t task;
	unsigned int nr_words;
	const uint64_t *words;
};

/*
 * A task joins or leaves the runqueue of @cpu, which may be remote. Only the
 * hrtick cares. Here and below, 6.12 aims it at @slice_end, a whole slice after
 * the running task's pick, and the new code at the task's @deadline. Each is
 * OP_NO_SLICE if that kernel would not ask, as when no other task waits. The
 * stream has an OP_INTERRUPT for a @slice_end that is reached. For an earlier
 * @deadline it has none, and its next switch stands for the one that would follow.
 */
struct op_queue {
	uint32_t cpu;
	int64_t slice_end;
	int64_t deadline;
};

/* One call of schedule(). @next may be the running task. */
struct op_schedule {
	uint32_t next;
	int64_t slice_end; /* of @next */
	int64_t deadline;
	/* Before the pick: timer starts and cancels, and this CPU's enqueues and dequeues. */
	struct op_list inside;
};

/*
 * A timer on the monotonic clock. Starting a queued one moves it. It expires on
 * the CPU that started it, and an OP_INTERRUPT has to say when.
 */
struct op_timer {
	uint32_t id;
	bool pinned;
	bool softirq;
	bool restarts_tick; /* the CPU leaves idle, and this timer is its stopped tick */
	int64_t soft_expires;
	int64_t expires;
};

/*
 * A timer interrupt. @inside is a series of OP_EXPIRE, each followed by what
 * that timer's callback does: ticks, enqueues, dequeues, migrations, timer starts
 * (its own restart too) and cancels. When a slice ends, the timer is OP_HRTICK.
 *
 * Where a variant has left its device armed for an earlier time, or has an
 * hrtick that the stream does not end, the machine takes that interrupt by itself.
 * If that falls due in a stall, it waits. An interrupt that ends a stall and runs
 * nothing only says when the wait is over.
 */
struct op_interrupt {
	struct op_list inside;
	const struct op *schedule; /* the OP_SCHEDULE on the way out, or NULL */
};

/* A flush of the running task's mm. The code under test chooses the targets. */
struct op_flush {
	int64_t pages; /* or OP_FLUSH_ALL */
	bool freed_tables;
};

struct op {
	enum op_type type;
	uint32_t cpu; /* where it runs; inside another operation, the same as there */
	int64_t time; /* monotonic nanoseconds, 0..OP_MAX_TIME; CPUs need not be in step */
	uint64_t line; /* of the trace, or 0 */
	bool uncounted; /* it only makes up for something that the input does not show */
	bool excluded; /* by a filter: neither it nor the time that leads up to it counts */
	/* For so long before @time, the CPU is known to have been deaf to its timer device. */
	uint32_t stalled_ns;
	union {
		char whole[sizeof(struct op_schedule)]; /* an initialiser clears only the first */
		uint32_t task;
		struct op_fork fork;
		struct op_migrate migrate;
		struct op_affinity affinity;
		struct op_queue queue;
		struct op_schedule schedule;
		struct op_timer timer;
		struct op_interrupt interrupt;
		struct op_flush flush;
	};
};

/* The baseline and the new machine, side by side. */
struct machines;

/* Execute @op on both. Returns false once the replay has ended, and the producer should stop. */
bool machines_execute(struct machines *machines, const struct op *op);

#endif /* SCHEDLAB_OP_H */
