// SPDX-License-Identifier: GPL-2.0-only
/* Breadth-first search of every state, so the first counterexample is a shortest one. */
#include "search.h"

#define IMPOSED_LIMIT	     3
#define FIRST_LIVENESS_CHECK 4096

/* After the reductions have learnt something, more is likely close by. */
#define STATES_BEFORE_RESTART 5000

/* Workers last only until something is learnt, and starting them costs about this much. */
#define STATES_BEFORE_WORKERS 2000

static struct snapshot root;
static struct image child;

/* What was running, for the way back from a violation. */
static u32 expanding;
static struct vector cycle;

/* The guards have changed during this attempt, so it may have missed states. */
static bool unfit;

bool search_admit(u32 parent, u8 actor, struct fingerprint print, struct leeway leeway,
		  const struct image *core)
{
	u32 state = graph_find_cover(print, leeway);
	bool is_new_core = false;

	totals.transitions += parent != NO_STATE;
	if (state == NO_STATE) {
		state = graph_add(print, leeway, parent, &is_new_core);
		totals.states++;
		frontier_push(core);
	}
	if (actor != NO_ACTOR)
		graph_add_edge(state, actor);
	return is_new_core;
}

static void visit_from(u32 parent, u8 actor)
{
	state_save(&child);
	if (search_admit(parent, actor, state_fingerprint(&child), leeway_now(), &child) &&
	    machine_check_state())
		coverage_note_rest(coverage_outcome());
}

static void visit(u8 actor)
{
	visit_from(expanding, actor);
}

static void expand_block(struct cursor at, bool owed_only)
{
	static struct delta_coder reader;
	size_t done = 0;

	delta_reset(&reader);
	for (unsigned int i = 0; i < frontier_block(at.position)->count; i++) {
		const u16 *deltas = frontier_block(at.position)->deltas;

		done = delta_decode(&reader, deltas + done) - deltas;
		expanding = at.state + i;
		if (graph_replacement(expanding) == NO_STATE)
			expand(&reader.decoded, graph_leeway(expanding), owed_only, visit);
		graph_close_state();
	}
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
	unfit = true;
}

/*
 * An attempt that has become unfit goes on while it keeps learning, since to
 * restart at each lesson would search the first states many times over. It stops
 * once it has come twice as far as it was at the last one.
 */
static void explore(bool owed_only, bool dominance)
{
	u64 restart_at = UINT64_MAX, workers_at = STATES_BEFORE_WORKERS;
	u64 next_liveness_check = FIRST_LIVENESS_CHECK;
	struct cursor at = { 0 };
	u32 level_end = 0;

	frontier_reset();
	graph_reset(dominance);
	expanding = 0;
	visit_from(NO_STATE, NO_ACTOR);

	while (at.state < graph_size() && at.state < restart_at) {
		bool shared = limits.jobs > 1 && !owed_only && at.state >= workers_at;

		if (at.state == level_end) {
			totals.depth += level_end != 0;
			level_end = graph_size();
			graph_begin_level();
			frontier_end_block();
		}
		if (!shared || !workers_expand(at, level_end)) {
			u64 known = lessons_learnt();

			expand_block(at, owed_only);
			if (shared || lessons_learnt() != known)
				workers_at = (u64)at.state + STATES_BEFORE_WORKERS;
		}
		cursor_pass(&at, frontier_block(at.position));
		frontier_release(at.position);

		if (machine.relearnt)
			restart_at = 2ULL * at.state + STATES_BEFORE_RESTART;
		unfit |= machine.relearnt;
		machine.relearnt = false;
		limits_poll();
		if (seems_endless()) {
			impose_limit();
			return;
		}
		if (!unfit && at.state >= next_liveness_check) {
			next_liveness_check *= 4;
			check_liveness();
		}
	}
	if (!unfit)
		check_liveness();
}

/* Make the step from the machine's state to @target, and add it to the trail. */
static void retrace_step(struct trail *trail, u32 target, bool owed_only, u32 actor)
{
	static struct move moves[MAX_MOVES];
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

	if (step_in_trial)
		trail_append(trail, step_in_trial);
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
	step_in_trial = NULL;
	unfit = false;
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

	for (;; totals.restarts++) {
		escape = attempt(trail, owed_only, dominance);
		workers_stop();
		if (escape == ESCAPE_LIMIT || !(unfit || machine.relearnt))
			break;
	}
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
