/* SPDX-License-Identifier: GPL-2.0-only */
/* The searches, and what they keep. */
#ifndef _CHECK_SEARCH_H
#define _CHECK_SEARCH_H

#include <sys/types.h>

#include <probe.h>

#include "history.h"

#define NO_STATE UINT32_MAX

/*
 * An array that grows without copying, and counts against the memory limit. New bytes are zero.
 * A worker does not inherit it, which keeps a fork quick.
 */
struct vector {
	char *data;
	size_t used, mapped;
};

void *vector_push(struct vector *vector, size_t bytes);
void vector_free(struct vector *vector);

/* @bytes is a multiple of the page size. */
void vector_drop_front(struct vector *vector, size_t bytes);

/* A program that has no probes has neither. */
extern struct check_probe __start_check_probes[] __attribute__((weak));
extern struct check_probe __stop_check_probes[] __attribute__((weak));

/* It grows with anything that the explorer remembers outside the state. */
u64 lessons_learnt(void);

struct limits {
	double seconds; /* zero for none */
	size_t bytes;
	unsigned int jobs;
};

struct totals {
	u64 states, transitions, states_at_rest;
	u64 steps_by_workers;
	u64 walks; /* in random mode */
	unsigned int restarts, depth;
	size_t bytes, peak_bytes;
	size_t graph_bytes; /* the visited set and its edges, without the frontier */
};

extern struct limits limits;
extern struct totals totals;

/* Account for memory, and for time. Either gives up at its limit. */
void limits_charge(ssize_t bytes);
void limits_poll(void);
double seconds_elapsed(void);
bool out_of_time(void);

/* table.c */

struct slot {
	u32 value; /* zero if it is free */
	u32 tag;
};

struct table {
	struct vector slots;
	size_t count;
};

/* A lookup goes from the first slot for its tag to a free one, which it may then fill. */
void table_reset(struct table *table);
struct slot *table_first(const struct table *table, u32 tag);
struct slot *table_next(const struct table *table, struct slot *slot);
void table_fill(struct table *table, struct slot *free_slot, u32 tag, u32 value);

struct pool {
	struct vector words;
	struct table table;
};

void pool_reset(struct pool *pool);

/* Returns a number other than zero. @size is a multiple of 8. */
u32 pool_intern(struct pool *pool, const void *data, size_t size);

static inline size_t pool_bytes(const struct pool *pool)
{
	return pool->words.used + pool->table.slots.used;
}

/* The pointer lasts until the pool is added to. */
static inline const void *pool_get(const struct pool *pool, u32 number)
{
	return (const u64 *)pool->words.data + number;
}

/* leeway.c and dominance.c */

struct fingerprint {
	u64 low, high;
};

static inline bool fingerprints_equal(struct fingerprint a, struct fingerprint b)
{
	return a.low == b.low && a.high == b.high;
}

/* What a state has besides its core. More of it only ever allows more. */
struct leeway {
	const u8 *ops_used;
	const struct history *history;
};

struct leeway_copy {
	u8 ops_used[sizeof(machine.ops_used)];
	struct history history;
};

struct leeway leeway_now(void);
struct leeway leeway_save(struct leeway_copy *copy);
void leeway_restore(struct leeway leeway);
bool leeway_equals(struct leeway a, struct leeway b);

/* The fingerprint of a whole state. */
struct fingerprint leeway_mix(struct fingerprint core, struct leeway leeway);

/* For as long as a graph lasts. Neither number is zero. */
struct kept_leeway {
	u32 budgets, history;
};

struct kept_leeway leeway_keep(struct leeway leeway);

/* What it points to lasts until another is fetched or kept. */
struct leeway leeway_fetch(struct kept_leeway leeway);

/* Either kind, to be compared without a copy. It lasts until another is kept. */
struct leeway_parts {
	const u8 *ops_used;
	struct message_list messages;
};

struct leeway_parts leeway_parts(struct leeway leeway);
struct leeway_parts leeway_kept_parts(struct kept_leeway leeway);
bool leeway_covers(struct leeway_parts wide, struct leeway_parts narrow);

void leeway_forget_kept(void);
size_t leeway_kept_bytes(void);

/* snapshot.c */

struct snapshot {
	struct leeway_copy leeway;
	struct image core;
};

void snapshot_save(struct snapshot *snapshot);
void snapshot_restore(const struct snapshot *snapshot);
bool snapshot_equals(const struct snapshot *a, const struct snapshot *b);

/* graph.c: the visited states, and the edges that the kernel owes. */

struct edges {
	const u32 *targets;
	const u8 *actors;
	u32 count;
};

struct fingerprint state_fingerprint(const struct image *image);
void graph_reset(bool dominance);

/* The states that are added from now on are one step deeper. */
void graph_begin_level(void);

/* Returns a state that can do all that this one can, or NO_STATE. */
u32 graph_find_cover(struct fingerprint core, struct leeway leeway);

/* For a state that has no cover. Returns its number. */
u32 graph_add(struct fingerprint core, struct leeway leeway, u32 parent, bool *is_new_core);

/* A later state of the same depth that covers @state, and is expanded in its place; or NO_STATE. */
u32 graph_replacement(u32 state);
struct leeway graph_leeway(u32 state);
bool graph_is(u32 state, struct fingerprint core, struct leeway leeway);
void graph_prefetch(struct fingerprint core);
u32 graph_size(void);
u32 graph_parent(u32 state);
size_t graph_bytes(void);

/* States are expanded in order. The edges added since the last call belong to the next one. */
void graph_add_edge(u32 target, u8 actor);
void graph_close_state(void);
u32 graph_expanded(void);
struct edges graph_edges(u32 state);

/* delta.c */

#define DELTA_SLOT_BITS	      10
#define DELTA_MAX_BYTES(size) ((size) + (size) / 4 + 4 * sizeof(u16))

/* One end of a run of deltas. */
struct delta_coder {
	u64 recent[1U << DELTA_SLOT_BITS];
	struct image decoded;

	/* What each part of an image last held, and how many words of each have been used. */
	u16 used[MAX_CONTEXTS + 1];
	u64 chunks[MAX_IMAGE_BYTES / sizeof(u64)];
	u64 stacks[MAX_CONTEXTS][STACK_BYTES / sizeof(u64)];
};

void delta_reset(struct delta_coder *coder);

/* Both return the end of the delta. */
u16 *delta_encode(struct delta_coder *coder, const struct image *image, u16 *out);
const u16 *delta_decode(struct delta_coder *coder, const u16 *in);

/* frontier.c */

#define BLOCK_STATES 256

struct block {
	u32 size; /* in bytes, with this header */
	u16 count;
	u16 deltas[];
} __attribute__((packed, aligned(2)));

/* A block's place in the frontier, and its first state. */
struct cursor {
	size_t position;
	u32 state;
};

static inline void cursor_pass(struct cursor *cursor, const struct block *block)
{
	cursor->position += block->size;
	cursor->state += block->count;
}

void frontier_reset(void);
void frontier_push(const struct image *core);
void frontier_end_block(void);

/* The pointer lasts until the next push. */
struct block *frontier_block(size_t position);

/* What lies before @position is not needed again. */
void frontier_release(size_t position);

/* expand.c */

#define MAX_ACTORS 255

/* Of a step that liveness may not rely on, and of the edge from a state to its replacement. */
#define NO_ACTOR MAX_ACTORS

/* Who an owed move is a turn of. Fairness is judged for each of these. */
u8 actor_of(const struct move *move);

/* Calls @visit in each successor of a state. */
void expand(const struct image *core, struct leeway leeway, bool owed_only,
	    void (*visit)(u8 actor));

/* After an escape from expand(): the step that was being made or visited, if any. */
extern const struct step *step_in_trial;

/* workers.c */

/* Have the block @at expanded. Returns false, with the workers stopped, if the caller must. */
bool workers_expand(struct cursor at, u32 level_end);
void workers_stop(void);

/* search.c: take in a step from @parent. Returns true if no state had its core before. */
bool search_admit(u32 parent, u8 actor, struct fingerprint print, struct leeway leeway,
		  const struct image *core);

/* liveness.c */

#define ANY_ACTOR (NO_ACTOR + 1)

/* Two actors can lead to the same state, as two that spin do, so a turn says whose it is. */
struct turn {
	u32 state; /* that it leads to */
	u32 actor;
};

/* The turns of a fair cycle, from its shallowest state round to that again. Or nothing. */
struct vector liveness_find_cycle(void);

/* trail.c: a run from the starting state. */

struct trail {
	struct step *steps;
	u32 length, capacity;
	u32 loop_start; /* the steps from here on repeat for ever; or NO_STATE */
};

extern struct snapshot boot_state;

void trail_append(struct trail *trail, const struct step *step);

/* Run a trail from the start, without checking anything. */
void trail_follow(const struct trail *trail);

/* Returns 0 or the escape. @failed_at gets the number of steps that were begun. */
int trail_replay(const struct trail *trail, u32 *failed_at);

/* If the loop of @trail is not a fair one, look for one that is from where it begins. */
void trail_mend_loop(struct trail *trail);

/* Make a failing trail shorter and easier to read, as long as it still breaks the same rule. */
void trail_simplify(struct trail *trail);

/* Fails if something is in flight and nothing can happen that the kernel owes. */
void check_not_deadlocked(const struct move *moves, unsigned int nr_moves);
void fail_livelock(void) __attribute__((noreturn));

/*
 * search.c and random.c. Both return 0 if they found nothing, or the escape. On a
 * violation @trail leads to it.
 */
int search_exhaustive(struct trail *trail, bool owed_only);
int search_random(struct trail *trail, u64 seed, u64 max_steps);
int search_enumerate(struct trail *trail);

/* A few random runs, so that the reductions learn the common cases before a search. */
void random_warm_up(void);

#endif /* _CHECK_SEARCH_H */
