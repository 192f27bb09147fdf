/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An rt-app workload, read from its JSON and checked. Events that rt-app builds
 * from others, such as suspend, are spelt out here as several steps.
 */
#ifndef SCHEDLAB_RTAPP_H
#define SCHEDLAB_RTAPP_H

#include <trace_reader.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RTAPP_MAX_BYTES	  (16 << 20)
#define RTAPP_MAX_THREADS 16384 /* instances and forks together */
#define RTAPP_MAX_NAMES	  65536 /* of tasks, mutexes, timers and the like */
#define RTAPP_MAX_CPUS	  1024
#define RTAPP_MAX_SECONDS 1000000

#define RTAPP_FOREVER (-1)

/* Beside each action is what it uses of struct rtapp_step. */
enum rtapp_action {
	RTAPP_NOTHING, /* stands for an event that cannot be simulated */
	RTAPP_RUN, /* ns, of work */
	RTAPP_RUNTIME, /* ns, by the clock */
	RTAPP_SLEEP, /* ns */
	RTAPP_TIMER, /* object, ns */
	RTAPP_LOCK, /* mutex */
	RTAPP_UNLOCK, /* mutex */
	RTAPP_WAIT, /* object; gives up mutex, which an RTAPP_LOCK then takes again */
	RTAPP_SIGNAL, /* object */
	RTAPP_BROADCAST, /* object */
	RTAPP_BARRIER, /* object */
	RTAPP_SEM_POST, /* object */
	RTAPP_SEM_WAIT, /* object */
	RTAPP_FORK, /* object */
	RTAPP_YIELD,
};

/* Each kind has a space of names to itself. */
enum rtapp_kind {
	RTAPP_MUTEX,
	RTAPP_CONDITION,
	RTAPP_BARRIER_OBJECT,
	RTAPP_SEMAPHORE,
	RTAPP_SHARED_TIMER,
	RTAPP_OWN_TIMER, /* every thread of @task has its own */
	RTAPP_TEMPLATE, /* the name of @task */
	RTAPP_UNUSED_KEY,
};

struct rtapp_object {
	enum rtapp_kind kind;
	const char *name;
	uint32_t index; /* among all objects; for RTAPP_OWN_TIMER, among its task's */
	const struct rtapp_task *task;
	uint64_t parties; /* a barrier: one for each mention in each thread at the start */
	bool absolute; /* a timer: some use of it asks for that mode, which then holds for all */
	bool signalled; /* a condition: some event wakes its waiters */
	struct rtapp_remark *remark; /* for RTAPP_UNUSED_KEY */
};

struct rtapp_step {
	enum rtapp_action action;
	uint32_t line;
	const struct rtapp_object *object;
	const struct rtapp_object *mutex;
	int64_t ns;
};

/* CPU n is bit n % 64 of words[n / 64]. Never empty. Equal sets have one address. */
struct rtapp_cpus {
	uint64_t words[RTAPP_MAX_CPUS / 64];
	uint32_t line; /* the first */
};

/* It has at least one step, and runs at least once. */
struct rtapp_phase {
	struct rtapp_phase *next;
	int64_t loops; /* or RTAPP_FOREVER */
	const struct rtapp_cpus *cpus; /* NULL for those that the thread inherited */
	struct rtapp_step *steps;
	uint32_t nr_steps;
};

struct rtapp_task {
	struct rtapp_task *next;
	const char *name;
	uint32_t line;
	uint32_t instances;
	int64_t loops; /* or RTAPP_FOREVER */
	int64_t delay_ns;
	struct rtapp_phase *phases;
	uint32_t nr_own_timers;
	uint32_t barrier_line; /* of its first, or 0 */
	double steps_per_thread; /* infinite if it never ends */
};

/* A key that was not simulated as it is written. */
struct rtapp_remark {
	struct rtapp_remark *next;
	struct rtapp_remark *same_key; /* for another reason */
	const char *key;
	const char *reason; /* continues a sentence that begins with the key */
	uint32_t line; /* the first */
	uint32_t count;
};

#define RTAPP_NR_EVENT_NAMES 20

struct rtapp {
	struct rtapp_task *tasks;
	uint32_t nr_tasks;
	uint32_t nr_instances;
	uint32_t nr_objects;
	uint32_t cpus_named; /* the highest, plus one */
	bool forks;
	int64_t duration_ns; /* or RTAPP_FOREVER, for until the last thread ends */

	/* The file's event keys, by the event's name, and the sums of two events' values. */
	struct trace_event_count events[RTAPP_NR_EVENT_NAMES];
	uint64_t run_us, runtime_us;
	struct rtapp_remark *remarks;

	char *text;
	struct rtapp_block *blocks;
};

/*
 * Read @length bytes at @text, which is from malloc(), has a NUL after them, and
 * now belongs to @rtapp. Release that whatever the result.
 */
bool rtapp_parse(struct rtapp *rtapp, char *text, size_t length, struct trace_error *error);
void rtapp_release(struct rtapp *rtapp);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_RTAPP_H */
