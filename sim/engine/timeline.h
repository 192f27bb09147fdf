/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns what a replay's observer sees into spans of time, and hands each one, as it
 * ends, to a log for the Perfetto file and to a sketch for the HTML page. It keeps
 * only the spans that are open. Times count from the first operation.
 */
#ifndef SCHEDLAB_TIMELINE_H
#define SCHEDLAB_TIMELINE_H

#include <observer.h>
#include <table.h>

/* A task, or a CPU. */
struct who {
	bool is_cpu;
	int32_t id; /* a trace's thread id; in a workload, the order of creation */
	char name[64];
};

/* A row of a picture, with its open span. The spans of a track do not overlap. */
struct track {
	uint32_t owner; /* as in observer.h */
	int64_t since;
};

struct tracks {
	struct track *items;
	uint32_t count;
};

struct timeline_process {
	struct table_entry entry; /* keyed by the observer's id */
	uint64_t serial; /* counts from 1, across boots */
	struct who leader; /* its first thread */
	uint32_t leader_task;
	uint32_t most_threads;
	uint64_t mode_changes;
	struct tracks ids[NR_REPLAY_VARIANTS];
	struct track mode; /* of the new code; it has an owner while CPUs own the IDs */
	bool sketch_has_seen;
};

enum span_kind {
	SPAN_RUN, /* @who ran on CPU @row */
	SPAN_ID, /* @who owned ID @row of @process, in @variant */
	SPAN_CPU_MODE, /* the CPUs owned the IDs of @process */
};

struct span {
	enum span_kind kind;
	enum replay_variant variant;
	struct timeline_process *process;
	struct track *track;
	uint32_t row;
	const struct who *who;
	int64_t start, end;
};

struct sketch;

/* Either of the two may be NULL. The result goes into struct replay_options. */
struct replay_observer *timeline_new(FILE *span_log, struct sketch *sketch);
void timeline_free(struct replay_observer *observer);

#endif /* SCHEDLAB_TIMELINE_H */
