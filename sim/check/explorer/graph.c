// SPDX-License-Identifier: GPL-2.0-only
/*
 * The visited set holds a 128-bit fingerprint, a leeway and a parent for each state.
 * Among n states, two collide with a chance of at most n^2 / 2^129.
 *
 * The states that have one core are a list, in which none covers another. Without
 * dominance the fingerprint takes in the leeway, so that each list has one state.
 */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "search.h"

struct node {
	struct fingerprint print;
	u32 parent;
	u32 next; /* in its list, plus one; or the state that has replaced it */
	struct kept_leeway leeway; /* zero once it is replaced */
};

static struct vector nodes, edge_ends, edge_targets, edge_actors;
static struct table lists; /* the first state of each, plus one */
static bool with_dominance;
static u32 level_start;

struct fingerprint state_fingerprint(const struct image *image)
{
	XXH128_hash_t hash = XXH3_128bits(image->words, image->size);

	return (struct fingerprint){ hash.low64, hash.high64 };
}

static struct node *node_of(u32 state)
{
	return (struct node *)nodes.data + state;
}

u32 graph_size(void)
{
	return nodes.used / sizeof(struct node);
}

u32 graph_parent(u32 state)
{
	return node_of(state)->parent;
}

struct leeway graph_leeway(u32 state)
{
	return leeway_fetch(node_of(state)->leeway);
}

u32 graph_replacement(u32 state)
{
	return node_of(state)->leeway.budgets ? NO_STATE : node_of(state)->next;
}

size_t graph_bytes(void)
{
	return nodes.used + lists.slots.used + leeway_kept_bytes() + edge_ends.used +
	       edge_targets.used + edge_actors.used;
}

void graph_reset(bool dominance)
{
	vector_free(&nodes);
	vector_free(&edge_ends);
	vector_free(&edge_targets);
	vector_free(&edge_actors);
	table_reset(&lists);
	leeway_forget_kept();
	with_dominance = dominance;
	level_start = 0;
}

void graph_begin_level(void)
{
	level_start = graph_size();
}

static struct fingerprint key_of(struct fingerprint core, struct leeway leeway)
{
	return with_dominance ? core : leeway_mix(core, leeway);
}

static bool has_print(u32 state, struct fingerprint print)
{
	return fingerprints_equal(node_of(state)->print, print);
}

bool graph_is(u32 state, struct fingerprint core, struct leeway leeway)
{
	return has_print(state, key_of(core, leeway)) && leeway_equals(graph_leeway(state), leeway);
}

void graph_prefetch(struct fingerprint core)
{
	__builtin_prefetch(table_first(&lists, core.low));
}

static struct slot *find_list(struct fingerprint print)
{
	struct slot *slot = table_first(&lists, print.low);

	while (slot->value && (slot->tag != (u32)print.low || !has_print(slot->value - 1, print)))
		slot = table_next(&lists, slot);
	return slot;
}

/* One that is as deep as the new state has not been expanded, and now need not be. */
static void unlist_covered(u32 *link, struct leeway leeway)
{
	while (*link) {
		u32 state = *link - 1;
		struct node *node = node_of(state);

		if (!leeway_covers(leeway_parts(leeway), leeway_kept_parts(node->leeway))) {
			link = &node->next;
			continue;
		}
		*link = node->next;
		if (state >= level_start) {
			node->leeway = (struct kept_leeway){ 0 };
			node->next = graph_size() - 1;
		}
	}
}

u32 graph_find_cover(struct fingerprint core, struct leeway leeway)
{
	u32 state = find_list(key_of(core, leeway))->value - 1;

	while (state != NO_STATE &&
	       !leeway_covers(leeway_kept_parts(node_of(state)->leeway), leeway_parts(leeway)))
		state = node_of(state)->next - 1;
	return state;
}

u32 graph_add(struct fingerprint core, struct leeway leeway, u32 parent, bool *is_new_core)
{
	struct node node = { .print = key_of(core, leeway), .parent = parent };
	struct slot *slot = find_list(node.print);
	u32 state = graph_size();

	if (state == NO_STATE - 1)
		machine_give_up(ESCAPE_LIMIT, "there are more than 2^32 states");
	node.next = slot->value;
	node.leeway = leeway_keep(leeway);
	*(struct node *)vector_push(&nodes, sizeof(node)) = node;

	*is_new_core = !slot->value;
	if (slot->value) {
		slot->value = state + 1;
		unlist_covered(&node_of(state)->next, leeway);
	} else {
		table_fill(&lists, slot, node.print.low, state + 1);
	}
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
	u32 replacement = graph_replacement(graph_expanded());

	if (replacement != NO_STATE)
		graph_add_edge(replacement, NO_ACTOR);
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
