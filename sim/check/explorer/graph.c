// SPDX-License-Identifier: GPL-2.0-only
/*
 * The visited set holds a 128-bit fingerprint and a parent for each state. Among
 * n states, two collide with a chance of at most n^2 / 2^129.
 */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "search.h"

#define MIN_SLOTS (1U << 12)

/* The tag spares a look at the fingerprint for nearly every slot that holds another state. */
struct slot {
	u32 state; /* plus one */
	u32 tag;
};

static struct vector prints, parents, table;
static struct vector edge_ends, edge_targets, edge_actors;
static size_t slot_mask;

struct fingerprint state_fingerprint(const struct image *image)
{
	XXH128_hash_t hash = XXH3_128bits(image->words, image->size);

	return (struct fingerprint){ hash.low64, hash.high64 };
}

u32 graph_size(void)
{
	return parents.used / sizeof(u32);
}

u32 graph_parent(u32 state)
{
	return ((const u32 *)parents.data)[state];
}

size_t graph_bytes(void)
{
	return prints.used + parents.used + table.used + edge_ends.used + edge_targets.used +
	       edge_actors.used;
}

static struct slot *find_slot(struct fingerprint print)
{
	const struct fingerprint *known = (const struct fingerprint *)prints.data;

	for (size_t i = print.low;; i++) {
		struct slot *slot = (struct slot *)table.data + (i & slot_mask);

		if (!slot->state)
			return slot;
		if (slot->tag == (u32)print.high && known[slot->state - 1].low == print.low &&
		    known[slot->state - 1].high == print.high)
			return slot;
	}
}

void graph_prefetch(struct fingerprint print)
{
	__builtin_prefetch((struct slot *)table.data + (print.low & slot_mask));
}

static void resize_table(size_t slots)
{
	const struct fingerprint *known = (const struct fingerprint *)prints.data;
	const u32 ahead = 16;

	vector_free(&table);
	vector_push(&table, slots * sizeof(struct slot));
	slot_mask = slots - 1;
	for (u32 state = 0; state < graph_size(); state++) {
		if (state + ahead < graph_size())
			graph_prefetch(known[state + ahead]);
		*find_slot(known[state]) = (struct slot){ state + 1, known[state].high };
	}
}

void graph_reset(void)
{
	vector_free(&prints);
	vector_free(&parents);
	vector_free(&edge_ends);
	vector_free(&edge_targets);
	vector_free(&edge_actors);
	resize_table(MIN_SLOTS);
}

u32 graph_find(struct fingerprint print)
{
	return find_slot(print)->state - 1;
}

u32 graph_intern(struct fingerprint print, u32 parent, bool *added)
{
	struct slot *slot = find_slot(print);
	u32 state = graph_size();

	*added = !slot->state;
	if (slot->state)
		return slot->state - 1;
	if (state == NO_STATE - 1)
		machine_give_up(ESCAPE_LIMIT, "there are more than 2^32 states");

	*(struct fingerprint *)vector_push(&prints, sizeof(print)) = print;
	*(u32 *)vector_push(&parents, sizeof(parent)) = parent;
	*slot = (struct slot){ state + 1, print.high };
	if (state > slot_mask / 4 * 3)
		resize_table(2 * (slot_mask + 1));
	return state;
}

void graph_add_edge(u32 target, u8 actor)
{
	if (edge_actors.used == UINT32_MAX)
		machine_give_up(ESCAPE_LIMIT, "there are more than 2^32 edges");
	*(u32 *)vector_push(&edge_targets, sizeof(target)) = target;
	*(u8 *)vector_push(&edge_actors, sizeof(actor)) = actor;
}

void graph_close_state(void)
{
	*(u32 *)vector_push(&edge_ends, sizeof(u32)) = edge_actors.used;
}

u32 graph_expanded(void)
{
	return edge_ends.used / sizeof(u32);
}

/* A state that has not been expanded has no edges yet, so it is on no cycle. */
struct edges graph_edges(u32 state)
{
	const u32 *ends = (const u32 *)edge_ends.data;
	u32 start;

	if (state >= graph_expanded() || !edge_actors.used)
		return (struct edges){ 0 };
	start = state ? ends[state - 1] : 0;
	return (struct edges){ (const u32 *)edge_targets.data + start,
			       (const u8 *)edge_actors.data + start, ends[state] - start };
}
