/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Replays a trace or a workload through Linux 6.12's algorithms and the new
 * ones, and returns what each of them did as data. One replay at a time.
 */
#ifndef SCHEDLAB_REPLAY_H
#define SCHEDLAB_REPLAY_H

#include <stdio.h>

#include <env/events.h>
#include <trace_reader.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "op.h"
#include "run_times.h"

#define REPLAY_MAX_CPUS	     TRACE_MAX_CPUS
#define REPLAY_MAX_TASKS     262144 /* of a trace, alive at once */
#define REPLAY_MAX_TASK_CPUS (1 << 27) /* those times the CPUs: an mm has a slot on each */
#define REPLAY_MAX_TIMERS    2097152 /* of a trace, queued at once */
#define REPLAY_MAX_NOTES     32
#define REPLAY_MAX_WITHHELD  32 /* more than withhold.c has rules */
#define REPLAY_NO_CID	     (-1)

/* The range is that of the second table in docs/validation.md. */
#define REPLAY_PREDICTION                                                                  \
	"The new code's column is a prediction. In QEMU, predicted counts of 100 or more " \
	"were from 18% below to 16% above the patched kernel's own."

enum replay_variant {
	REPLAY_BASELINE,
	REPLAY_NEW,
	NR_REPLAY_VARIANTS,
	/* Optional: the new code before a change. It is only counted, not verified or observed. */
	REPLAY_BEFORE = NR_REPLAY_VARIANTS,
	NR_REPLAY_MACHINES,
};

enum replay_subsystem {
	REPLAY_CID,
	REPLAY_TIMER,
	REPLAY_TLB,
	NR_REPLAY_SUBSYSTEMS,
};

/* The variants' counts, and beside them what the traced kernel itself did. */
enum replay_column {
	REPLAY_TRACED = NR_REPLAY_VARIANTS,
	NR_REPLAY_COLUMNS,
};

/* What the user may vouch for, to get counts that would otherwise be withheld. */
enum replay_premise {
	REPLAY_OWN_MM,
	REPLAY_COMPLETE,
	REPLAY_NANOSECONDS,
	NR_REPLAY_PREMISES,
};

struct replay_premise_name {
	const char *name; /* for --assume */
	const char *help;
};

extern const struct replay_premise_name replay_premises[NR_REPLAY_PREMISES];

enum replay_status {
	REPLAY_OK,
	REPLAY_VIOLATION, /* see @violation; the counts end there */
	REPLAY_ERROR, /* bad input or no memory; see @error; there are no counts */
};

struct replay_options {
	uint64_t features_off; /* a bit for each enum env_feature; the baseline has none */
	unsigned int premises; /* a bit for each enum replay_premise */
	bool verify; /* run the validators after every operation */
	/* A trace: in place of the count that it declares, unless 0. A workload: required. */
	uint32_t cpus;
	const struct filter *filter; /* of a trace; or NULL */
	bool run_times; /* gather those of a trace's tasks */
	/* If set, called now and then with the number of operations so far. */
	void (*progress)(uint64_t operations);
	struct replay_observer *observer; /* or NULL; see observer.h */
	FILE *op_log; /* or NULL; see op_log.h */
};

struct replay_counts {
	struct env_counters counters;
	uint64_t switches; /* calls of schedule() that changed the task */
	uint64_t stale_mask_ipis; /* that Linux 7.3 would add; see machine/memory.c */
	int32_t highest_cid; /* that any running task had, or REPLAY_NO_CID */
};

struct replay_input {
	const char *format; /* the trace's, or "workload" */
	uint32_t cpus;
	uint32_t tasks; /* that sched_switch names, or that the workload created */
	int64_t span_ns;
	uint64_t operations;
	uint64_t lost_events;
	uint64_t resyncs; /* times that a CPU ran another task than the trace had led to expect */
	uint64_t chosen_events; /* decoded events that passed the filter */
	struct run_times *run_times; /* NULL unless asked for */
	const struct trace_summary *trace; /* event counts and the like; NULL for a workload */
};

/* What the traced kernel itself did, to hold against the baseline. TRACE_UNKNOWN if not shown. */
struct replay_observed {
	int32_t highest_cid;
	int64_t tlb_ipis;
};

enum replay_note_kind {
	REPLAY_ASSUMPTION, /* the input does not say, so the replay had to choose */
	REPLAY_NOTICE, /* something is wrong with the input, and was survived */
};

struct replay_note {
	enum replay_note_kind kind;
	char text[400]; /* whole sentences in ASCII, on one line */
};

/* Counts that the input cannot support. They must not be shown, nor anything made from them. */
struct replay_withheld {
	unsigned int subsystems; /* a bit for each enum replay_subsystem: all of its counts, */
	const char *const *kept; /* but for these, such as "cid.switches"; it ends with NULL */
	unsigned int columns; /* a bit for each enum replay_variant, and for REPLAY_TRACED */
	char cause[300]; /* whole sentences in ASCII, on one line */
	const char *remedy; /* likewise: how to get the counts */
};

struct replay_violation {
	enum replay_variant variant;
	char invariant[64];
	char detail[256];
	uint64_t line; /* of the trace, or 0 */
	uint64_t operation; /* counts from 1 */
};

struct replay_result {
	enum replay_status status;
	struct replay_input input;
	struct replay_counts variants[NR_REPLAY_MACHINES];
	struct replay_observed observed;
	bool has_events[NR_REPLAY_SUBSYSTEMS]; /* if not, that subsystem's counts mean nothing */
	struct replay_note notes[REPLAY_MAX_NOTES]; /* only those that applied to this input */
	size_t nr_notes;
	struct replay_withheld withheld[REPLAY_MAX_WITHHELD]; /* several may cover one count */
	size_t nr_withheld;
	struct replay_violation violation;
	struct trace_error error;
	struct trace_reader *reader; /* owns @input.trace and @error.file */
};

/*
 * Passes a workload's operations to machines_execute() until that returns false
 * or they run out. Returns false only if it ran out of memory.
 */
typedef bool (*replay_generator)(struct machines *machines, void *context);

/*
 * Load the module that will be @variant's machine in every replay. Each variant
 * needs a file of its own. Returns NULL, or why the module cannot be used.
 */
const char *replay_load_machine(enum replay_variant variant, const char *path);

/*
 * These fill @result and return its status. Release it afterwards, whatever
 * that is. replay_trace() takes over @reader, which is NULL if out of memory:
 *
 *	replay_trace(trace_open(path), &options, &result);
 */
enum replay_status replay_trace(struct trace_reader *reader, const struct replay_options *options,
				struct replay_result *result);
enum replay_status replay_workload(replay_generator generate, void *context,
				   const struct replay_options *options,
				   struct replay_result *result);
void replay_release(struct replay_result *result);

/* Append to @result->notes, as a workload may for its own assumptions. */
void replay_add_note(struct replay_result *result, enum replay_note_kind kind, const char *format,
		     ...) __attribute__((format(printf, 3, 4)));

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_REPLAY_H */
