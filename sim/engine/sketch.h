/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A timeline at the resolution of a picture, in memory of a fixed size. Whenever
 * time runs past the last column, neighbouring columns are merged in pairs.
 */
#ifndef SCHEDLAB_SKETCH_H
#define SCHEDLAB_SKETCH_H

#include "message.h"
#include "timeline.h"

#define SKETCH_COLUMNS	 1024
#define SKETCH_ROWS	 128 /* higher CPUs and IDs are left out */
#define SKETCH_PROCESSES 16
#define SKETCH_OWNERS	 16384 /* further tasks share OTHER_OWNERS */

#define OTHER_OWNERS (SKETCH_OWNERS + 1)

struct cell {
	uint32_t owner; /* of the longest span here: a number in @owners, or 0 */
	float longest_ns;
	float covered_ns;
};

struct chart {
	struct cell *rows[SKETCH_ROWS]; /* NULL for a row without spans */
	uint32_t nr_rows; /* those that are left out too */
};

struct sketched_process {
	uint64_t serial; /* 0 if this place is free */
	uint64_t rank;
	uint64_t nr_spans;
	bool late; /* its early spans came while the sketch was full */
	struct who leader;
	uint32_t most_threads;
	struct chart ids[NR_REPLAY_VARIANTS];
	struct chart mode; /* one row */
	int64_t mode_changes[SKETCH_COLUMNS];
};

struct sketched_owner {
	struct table_entry entry; /* keyed by a hash of @who */
	struct who who;
};

struct sketch {
	unsigned int shift; /* a column is 2^shift nanoseconds */
	int64_t end;
	struct table owners;
	struct chart cpus;
	int64_t writes[NR_REPLAY_VARIANTS][SKETCH_COLUMNS];
	/* Those with the most threads, IDs and mode changes so far. */
	struct sketched_process processes[SKETCH_PROCESSES];
	uint64_t nr_processes; /* all that have ended */
};

struct sketch *sketch_new(void);
void sketch_free(struct sketch *sketch);

void sketch_span(struct sketch *sketch, const struct span *span);
void sketch_writes(struct sketch *sketch, enum replay_variant variant, int64_t time, int64_t count);
void sketch_mode_change(struct sketch *sketch, struct timeline_process *process, int64_t time);
void sketch_process_ends(struct sketch *sketch, struct timeline_process *process);

/* sketch_json.c: describe a finished sketch in @json. It can only be freed afterwards. */
void sketch_describe(struct json_object *json, struct sketch *sketch);

#endif /* SCHEDLAB_SKETCH_H */
