// SPDX-License-Identifier: GPL-2.0-only
/*
 * Livelock: a cycle of owed edges that is fair. An actor (a context, an
 * interrupt, a work item) that can move somewhere in a strongly connected
 * component, but never moves inside it, will in the end get its turn and leave.
 * So the states where it can move are removed, and the rest is split again. What
 * survives with a cycle need never end. That includes every cycle with no way out.
 */

#include "search.h"

#define DONE UINT32_MAX

struct visit {
	u32 state;
	u32 next_edge;
	u32 order;
};

struct actors {
	u64 bits[4];
};

/* A state is in the set that is being split if it has that set's mark. */
static u32 *marks, *lowest;
static u32 nr_marks;
static struct vector visits, component_stack, to_split;
static u32 best_state, best_mark;

static void push_state(struct vector *vector, u32 state)
{
	*(u32 *)vector_push(vector, sizeof(state)) = state;
}

static u32 *top_state(const struct vector *vector)
{
	return (u32 *)(vector->data + vector->used) - 1;
}

static bool has_actor(const struct actors *set, u8 actor)
{
	return set->bits[actor / 64] >> actor % 64 & 1;
}

static void add_actor(struct actors *set, u8 actor)
{
	set->bits[actor / 64] |= 1ULL << actor % 64;
}

static bool find_inside_actors(const u32 *states, size_t count, u32 mark, struct actors *inside)
{
	bool cyclic = false;

	for (size_t i = 0; i < count; i++) {
		struct edges edges = graph_edges(states[i]);

		for (u32 e = 0; e < edges.count; e++) {
			if (marks[edges.targets[e]] != mark)
				continue;
			add_actor(inside, edges.actors[e]);
			cyclic = true;
		}
	}
	return cyclic;
}

static bool starves_an_actor(u32 state, const struct actors *inside)
{
	struct edges edges = graph_edges(state);

	for (u32 e = 0; e < edges.count; e++) {
		if (!has_actor(inside, edges.actors[e]))
			return true;
	}
	return false;
}

static void judge_component(const u32 *states, size_t count)
{
	struct actors inside = { 0 };
	u32 mark = ++nr_marks, shallowest = NO_STATE;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		marks[states[i]] = mark;
	if (!find_inside_actors(states, count, mark, &inside))
		return;

	for (size_t i = 0; i < count; i++) {
		if (starves_an_actor(states[i], &inside)) {
			marks[states[i]] = DONE;
			continue;
		}
		kept++;
		if (states[i] < shallowest)
			shallowest = states[i];
	}

	if (kept == count && shallowest < best_state) {
		best_state = shallowest;
		best_mark = mark;
	}
	for (size_t i = 0; kept < count && i < count; i++) {
		if (marks[states[i]] == mark)
			push_state(&to_split, states[i]);
	}
}

static void begin_visit(u32 state, u32 *order)
{
	lowest[state] = ++*order;
	*(struct visit *)vector_push(&visits, sizeof(struct visit)) = (struct visit){ state, 0,
										      *order };
	push_state(&component_stack, state);
}

static void pop_component(u32 root)
{
	u32 *end = top_state(&component_stack) + 1, *start = end - 1;

	while (*start != root)
		start--;
	/* The new mark takes these states out of the set that is being split. */
	judge_component(start, end - start);
	for (u32 *state = start; state < end; state++)
		lowest[*state] = 0;
	component_stack.used -= (end - start) * sizeof(u32);
}

/* Tarjan's algorithm, on a stack of our own, over the states that share @root's mark. */
static void split_from(u32 root)
{
	u32 mark = marks[root], order = 0;

	begin_visit(root, &order);
	while (visits.used) {
		struct visit *visit = (struct visit *)(visits.data + visits.used) - 1;
		struct edges edges = graph_edges(visit->state);
		u32 target;

		if (visit->next_edge == edges.count) {
			visits.used -= sizeof(*visit);
			if (lowest[visit->state] == visit->order)
				pop_component(visit->state);
			continue;
		}

		/* After a descent the same edge is looked at again, to take over its result. */
		target = edges.targets[visit->next_edge];
		if (marks[target] == mark && !lowest[target]) {
			begin_visit(target, &order);
			continue;
		}
		if (marks[target] == mark && lowest[target] < lowest[visit->state])
			lowest[visit->state] = lowest[target];
		visit->next_edge++;
	}
}

/* Every cycle has an edge that does not lead to a later state, and few edges are such. */
static void split_from_back_edges(u32 state)
{
	struct edges edges = graph_edges(state);

	for (u32 e = 0; e < edges.count; e++) {
		if (edges.targets[e] <= state && !marks[edges.targets[e]])
			split_from(edges.targets[e]);
	}
}

static void split_all(void)
{
	for (u32 state = 0; state < graph_expanded(); state++)
		split_from_back_edges(state);
	while (to_split.used) {
		struct vector round = to_split;
		u32 last_old_mark = nr_marks;

		to_split = (struct vector){ 0 };
		for (size_t i = 0; i < round.used / sizeof(u32); i++) {
			u32 state = ((const u32 *)round.data)[i];

			if (marks[state] <= last_old_mark)
				split_from(state);
		}
		vector_free(&round);
	}
}

static void push_turn(struct vector *cycle, u32 state, u32 actor)
{
	*(struct turn *)vector_push(cycle, sizeof(struct turn)) = (struct turn){ state, actor };
}

static u32 cycle_end(const struct vector *cycle)
{
	return ((const struct turn *)(cycle->data + cycle->used))[-1].state;
}

static void append_path(struct vector *cycle, u32 from, u32 to)
{
	size_t count = 0;
	struct turn *slot;

	for (u32 state = to; state != from; state = lowest[state] - 1)
		count++;
	slot = (struct turn *)vector_push(cycle, count * sizeof(*slot)) + count;
	for (u32 state = to; state != from; state = lowest[state] - 1)
		*--slot = (struct turn){ state, ANY_ACTOR };
}

/*
 * Extend @cycle, by a shortest path in the component, through an edge whose actor
 * is not in @moved, or without @moved through one that leads back to the start.
 */
static bool extend_cycle(struct vector *cycle, struct actors *moved)
{
	u32 from = cycle_end(cycle);
	struct vector queue = { 0 };
	bool found = false;

	push_state(&queue, from);
	lowest[from] = from + 1;
	for (size_t i = 0; !found && i < queue.used / sizeof(u32); i++) {
		u32 state = ((const u32 *)queue.data)[i];
		struct edges edges = graph_edges(state);

		for (u32 e = 0; !found && e < edges.count; e++) {
			u32 target = edges.targets[e];

			if (marks[target] != best_mark)
				continue;
			found = moved ? !has_actor(moved, edges.actors[e]) : target == best_state;
			if (found) {
				append_path(cycle, from, state);
				push_turn(cycle, target, edges.actors[e]);
				if (moved)
					add_actor(moved, edges.actors[e]);
			} else if (!lowest[target]) {
				lowest[target] = state + 1;
				push_state(&queue, target);
			}
		}
	}
	for (size_t i = 0; i < queue.used / sizeof(u32); i++)
		lowest[((const u32 *)queue.data)[i]] = 0;
	vector_free(&queue);
	return found;
}

struct vector liveness_find_cycle(void)
{
	struct vector mark_memory = { 0 }, lowest_memory = { 0 }, cycle = { 0 };
	struct actors moved = { 0 };

	marks = vector_push(&mark_memory, graph_size() * sizeof(u32));
	lowest = vector_push(&lowest_memory, graph_size() * sizeof(u32));
	nr_marks = 0;
	best_state = NO_STATE;
	split_all();

	if (best_state != NO_STATE) {
		push_turn(&cycle, best_state, ANY_ACTOR);
		while (extend_cycle(&cycle, &moved))
			;
		if (cycle_end(&cycle) != best_state)
			extend_cycle(&cycle, NULL);
	}
	vector_free(&mark_memory);
	vector_free(&lowest_memory);
	return cycle;
}
