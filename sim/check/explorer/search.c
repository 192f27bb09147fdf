// SPDX-License-Identifier: GPL-2.0-only
/* Breadth-first search of every state, so the first counterexample is a shortest one. */
#include <string.h>

#include "search.h"

#define STATES_PER_POLL	     1024
#define IMPOSED_LIMIT	     3
#define FIRST_LIVENESS_CHECK 4096

/* After the reductions have learnt something, more is likely close by. */
#define STATES_BEFORE_RESTART 20000

static struct snapshot root;
static struct image parent, child;
static bool at_parent; /* no step has been made from it yet */
static struct move moves[MAX_MOVES];

/* What was running, for the way back from a violation. */
static u32 expanding;
static struct step trying;
static bool in_step;
static struct vector cycle;

u8 actor_of(const struct move *move)
{
	static struct move actors[MAX_ACTORS];
	static unsigned int nr_actors = MAX_CONTEXTS;
	unsigned int i = MAX_CONTEXTS;

	if (move->op == MOVE_CONTINUE)
		return cpu_top_context(move->cpu);

	while (i < nr_actors && memcmp(&actors[i], move, sizeof(*move)) != 0)
		i++;
	if (i == MAX_ACTORS)
		machine_give_up(ESCAPE_LIMIT, "too many different operations are owed");
	if (i == nr_actors)
		actors[nr_actors++] = *move;
	return i;
}

static u32 visit_state(u32 from)
{
	struct fingerprint print;
	bool is_new_core;
	u32 state;

	state_save(&child);
	print = state_fingerprint(&child);
	state = graph_find_cover(print, leeway_now());
	if (state != NO_STATE)
		return state;

	state = graph_add(print, leeway_now(), from, &is_new_core);
	totals.states++;
	frontier_push(child.words, child.size);
	if (is_new_core)
		totals.states_at_rest += machine_check_state();
	return state;
}

static void switch_to_parent(void)
{
	state_switch(&parent);
	leeway_restore(graph_leeway(expanding));
}

static void try_move(const struct move *move)
{
	trying = (struct step){ .move = *move };
	do {
		u8 actor;
		u32 target;

		if (!at_parent)
			switch_to_parent();
		at_parent = false;
		actor = move->owed ? actor_of(move) : 0;
		totals.transitions++;
		machine_step(&trying, STEP_EXPLORE);
		target = visit_state(expanding);
		/* Stores arrive in the end, so a loop that needs stale reads is no livelock. */
		if (move->owed && !machine.read_stale)
			graph_add_edge(target, actor);
	} while (step_next_choices(&trying));
}

static void expand(bool owed_only)
{
	unsigned int nr_moves;

	if (graph_replacement(expanding) != NO_STATE) {
		graph_add_edge(graph_replacement(expanding), NO_ACTOR);
		graph_close_state();
		return;
	}
	switch_to_parent();
	at_parent = true;
	nr_moves = machine_moves(moves);
	check_not_deadlocked(moves, nr_moves);

	in_step = true;
	for (unsigned int i = 0; i < nr_moves; i++) {
		if (moves[i].owed || !owed_only)
			try_move(&moves[i]);
	}
	in_step = false;
	graph_close_state();
}

static void check_liveness(void)
{
	cycle = liveness_find_cycle();
	if (!cycle.used)
		return;
	expanding = ((const struct turn *)cycle.data)->state;
	while (graph_replacement(expanding) != NO_STATE)
		expanding = graph_replacement(expanding);
	fail_livelock();
}

static bool seems_endless(void)
{
	const struct scenario *scenario = machine.scenario;

	return scenario->finite_below && totals.states > scenario->finite_below &&
	       !machine.imposed_limit && machine.budgeted && machine.reduce &&
	       machine.nr_cpus == scenario->cpus && machine.nr_tasks == scenario->tasks &&
	       machine.weak == scenario->weak;
}

static void impose_limit(void)
{
	for (unsigned int i = 0; i < CHECK_MAX_OPS && machine.scenario->ops[i].op; i++)
		machine.ops[i].times = machine.ops[i].times ?: IMPOSED_LIMIT;
	machine.imposed_limit = IMPOSED_LIMIT;
	machine.relearnt = true;
}

/* Stops early if the states found so far have become unfit. */
static void explore(bool owed_only, bool dominance)
{
	u32 level_end = 1, next_liveness_check = FIRST_LIVENESS_CHECK,
	    grace = STATES_BEFORE_RESTART;
	size_t fixed_size = state_fixed_size();

	parent = root.core;
	frontier_reset(&root.core);
	graph_reset(dominance);
	expanding = 0;
	visit_state(NO_STATE);
	graph_begin_level();

	for (; frontier_pop(&parent); expanding++) {
		if (expanding == level_end) {
			level_end = graph_size();
			graph_begin_level();
			totals.depth++;
		}
		expand(owed_only);
		if (expanding % STATES_PER_POLL == 0)
			limits_poll();
		if (seems_endless()) {
			impose_limit();
			return;
		}

		/* Linux has far more to learn, a little at each depth. */
		if (!machine.relearnt && check_adapter.is_linux && grace < expanding)
			grace = expanding;
		if (machine.relearnt && (!grace-- || state_fixed_size() != fixed_size))
			return;
		if (!machine.relearnt && expanding == next_liveness_check) {
			next_liveness_check *= 4;
			check_liveness();
		}
	}
	if (!machine.relearnt)
		check_liveness();
}

/* Make the step from the machine's state to @target, and add it to the trail. */
static void retrace_step(struct trail *trail, u32 target, bool owed_only, u32 actor)
{
	static struct snapshot from;
	unsigned int nr_moves = machine_moves(moves);

	snapshot_save(&from);
	for (unsigned int i = 0; i < nr_moves; i++) {
		struct step step = { .move = moves[i] };

		if (owed_only && !moves[i].owed)
			continue;
		snapshot_restore(&from);
		if (actor != ANY_ACTOR && actor_of(&moves[i]) != actor)
			continue;
		do {
			snapshot_restore(&from);
			machine_step(&step, STEP_EXPLORE);
			state_save(&child);
			if (graph_is(target, state_fingerprint(&child), leeway_now()) &&
			    !(owed_only && machine.read_stale)) {
				trail_append(trail, &step);
				return;
			}
		} while (step_next_choices(&step));
	}
	machine_give_up(ESCAPE_LIMIT, "a state cannot be reached again: is there hidden state?");
}

static void retrace(struct trail *trail, bool with_loop)
{
	const struct turn *loop = (const struct turn *)cycle.data;
	struct vector path = { 0 };

	for (u32 state = expanding; state; state = graph_parent(state))
		*(u32 *)vector_push(&path, sizeof(state)) = state;

	snapshot_restore(&root);
	for (size_t i = path.used / sizeof(u32); i--;)
		retrace_step(trail, ((const u32 *)path.data)[i], false, ANY_ACTOR);
	vector_free(&path);

	if (in_step)
		trail_append(trail, &trying);
	if (!with_loop || !cycle.used)
		return;
	trail->loop_start = trail->length;
	for (size_t i = 1; i < cycle.used / sizeof(*loop); i++)
		retrace_step(trail, loop[i].state, true, loop[i].actor);
}

static int attempt(const struct trail *trail, bool owed_only, bool dominance)
{
	int escape = sigsetjmp(machine.escape, 0);

	if (escape)
		return escape;

	totals.states = totals.transitions = totals.states_at_rest = 0;
	totals.depth = 0;
	in_step = false;
	vector_free(&cycle);
	trail_follow(trail);
	snapshot_save(&root);
	machine.relearnt = false;
	explore(owed_only, dominance);
	return 0;
}

static int search_from(struct trail *trail, bool owed_only, bool dominance)
{
	struct env_violation found;
	int escape;

	while ((escape = attempt(trail, owed_only, dominance)) != ESCAPE_LIMIT && machine.relearnt)
		totals.restarts++;
	totals.graph_bytes = graph_bytes();
	if (escape != ESCAPE_VIOLATION)
		return escape;

	found = machine.violation;
	if (sigsetjmp(machine.escape, 0))
		return ESCAPE_LIMIT;
	retrace(trail, !dominance);
	machine.violation = found;
	return ESCAPE_VIOLATION;
}

/* @trail leads to a cycle in a graph with dominance. Returns 0 if no run from there loops. */
static int confirm_livelock(struct trail *trail)
{
	struct totals whole = totals;
	int escape = search_from(trail, true, false);

	whole.bytes = totals.bytes;
	whole.peak_bytes = totals.peak_bytes;
	totals = whole;
	return escape;
}

/* Searches on from the end of @trail. */
int search_exhaustive(struct trail *trail, bool owed_only)
{
	bool dominance = machine.dominance && !owed_only;
	u32 start = trail->length;
	int escape = search_from(trail, owed_only, dominance);

	if (escape != ESCAPE_VIOLATION || !dominance || !cycle.used)
		return escape;
	escape = confirm_livelock(trail);
	if (escape)
		return escape;
	trail->length = start;
	return search_from(trail, false, false);
}
