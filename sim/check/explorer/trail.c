// SPDX-License-Identifier: GPL-2.0-only
/* Replaying a run, and making a failing one easier to read. */
#include <stdlib.h>
#include <string.h>

#include "search.h"

/* Simplifying is quadratic, and a random run can be long. */
#define MAX_SIMPLIFY_STEPS 3000000

struct snapshot boot_state;

void trail_append(struct trail *trail, const struct step *step)
{
	if (trail->length == trail->capacity) {
		struct step *steps = explorer_alloc(2 * (trail->capacity + 1UL) * sizeof(*steps));

		if (trail->length)
			memcpy(steps, trail->steps, trail->length * sizeof(*steps));
		free(trail->steps);
		trail->steps = steps;
		trail->capacity = 2 * (trail->capacity + 1);
	}
	trail->steps[trail->length++] = *step;
}

void trail_follow(const struct trail *trail)
{
	snapshot_restore(&boot_state);
	for (u32 i = 0; i < trail->length; i++)
		machine_step(&trail->steps[i], STEP_REPLAY);
}

void check_not_deadlocked(const struct move *moves, unsigned int nr_moves)
{
	for (unsigned int i = 0; i < nr_moves; i++) {
		if (moves[i].owed)
			return;
	}
	if (machine_in_flight())
		machine_fail("PROGRESS", "deadlock: operations are in flight, and none can go on");
}

void fail_livelock(void)
{
	machine_fail("PROGRESS", "livelock: every CPU gets its turn, and the loop never ends");
}

/* What tells a livelock from a state that merely comes round again. */
struct loop {
	bool could_move[MAX_ACTORS], moved[MAX_ACTORS];
	bool needs_help; /* from the workload, or from a stale read */
};

static struct loop last_loop;

static void note_turn(struct loop *loop, const struct move *moves, unsigned int nr_moves,
		      const struct move *taken)
{
	for (unsigned int i = 0; i < nr_moves; i++) {
		if (moves[i].owed)
			loop->could_move[actor_of(&moves[i])] = true;
	}
	if (taken->owed)
		loop->moved[actor_of(taken)] = true;
	else
		loop->needs_help = true;
}

static bool is_fair(const struct loop *loop)
{
	return !loop->needs_help && memcmp(loop->could_move, loop->moved, sizeof(loop->moved)) == 0;
}

/* @loop is NULL on the way to one. */
static void replay_step(struct step *step, struct loop *loop)
{
	static struct move moves[MAX_MOVES];
	unsigned int nr_moves = machine_moves(moves), i = 0;

	check_not_deadlocked(moves, nr_moves);
	if (!step)
		return;

	while (i < nr_moves && (moves[i].cpu != step->move.cpu || moves[i].op != step->move.op ||
				moves[i].arg != step->move.arg))
		i++;
	if (i == nr_moves)
		machine_give_up(ESCAPE_MISMATCH, "the step is not possible here");
	step->move.owed = moves[i].owed;
	if (loop)
		note_turn(loop, moves, nr_moves, &moves[i]);
	machine_step(step, STEP_REPLAY);
	if (loop && machine.read_stale)
		loop->needs_help = true;
	machine_check_state();
}

int trail_replay(const struct trail *trail, u32 *failed_at)
{
	static struct snapshot loop_entry, loop_end;
	int escape = sigsetjmp(machine.escape, 0);

	if (escape)
		return escape;

	*failed_at = 0;
	last_loop = (struct loop){ 0 };
	snapshot_restore(&boot_state);
	machine_check_state();
	for (u32 i = 0; i < trail->length; i++) {
		if (i == trail->loop_start) {
			snapshot_save(&loop_entry);
			story_loop();
		}
		*failed_at = i + 1;
		replay_step(&trail->steps[i], i >= trail->loop_start ? &last_loop : NULL);
	}
	replay_step(NULL, NULL);

	snapshot_save(&loop_end);
	if (trail->loop_start >= trail->length || !snapshot_equals(&loop_end, &loop_entry))
		return 0;
	if (!is_fair(&last_loop))
		machine_give_up(ESCAPE_MISMATCH, "the loop is not fair, so it is no livelock");
	fail_livelock();
}

/* Takes @candidate over if it breaks @invariant too. */
static bool accept(struct trail *trail, struct trail *candidate, const char *invariant)
{
	struct trail old = *trail;
	u32 failed_at = 0;

	if (trail_replay(candidate, &failed_at) != ESCAPE_VIOLATION ||
	    strcmp(machine.violation.invariant, invariant) != 0)
		return false;
	candidate->length = failed_at;
	*trail = *candidate;
	*candidate = old;
	return true;
}

static u32 way_in(const struct trail *trail)
{
	return trail->loop_start < trail->length ? trail->loop_start : trail->length;
}

/* @trail without the steps of @cpu, or with -1 of all CPUs, from @first to before @end. */
static void copy_without(struct trail *copy, const struct trail *trail, u32 first, u32 end, int cpu)
{
	copy->length = 0;
	copy->loop_start = NO_STATE;
	for (u32 i = 0; i < trail->length; i++) {
		if (i == trail->loop_start)
			copy->loop_start = copy->length;
		if (i < first || i >= end || (cpu >= 0 && trail->steps[i].move.cpu != cpu))
			trail_append(copy, &trail->steps[i]);
	}
}

void trail_mend_loop(struct trail *trail)
{
	static struct trail mended;
	u32 failed_at;

	if (way_in(trail) == trail->length || trail_replay(trail, &failed_at) != ESCAPE_MISMATCH ||
	    failed_at < trail->length || is_fair(&last_loop))
		return;
	copy_without(&mended, trail, trail->loop_start, trail->length, -1);
	mended.loop_start = NO_STATE;
	if (search_exhaustive(&mended, true) == ESCAPE_VIOLATION)
		*trail = mended;
}

/* Try to drop the operation that begins at @first, alone or with the next few of its CPU. */
static bool drop_operations(struct trail *trail, struct trail *scratch, u32 first,
			    const char *invariant)
{
	unsigned int cpu = trail->steps[first].move.cpu, tries = 0;

	for (u32 end = first + 1; end <= way_in(trail) && tries < 4; end++) {
		if (end < way_in(trail) && (trail->steps[end].move.cpu != cpu ||
					    trail->steps[end].move.op == MOVE_CONTINUE))
			continue;
		tries++;
		copy_without(scratch, trail, first, end, (int)cpu);
		if (accept(trail, scratch, invariant))
			return true;
		copy_without(scratch, trail, first, end, -1);
		if (accept(trail, scratch, invariant))
			return true;
	}
	return false;
}

/* Move the next step of the CPU that made step @at up behind it, to save a hop between CPUs. */
static void pull_next_step(struct trail *trail, struct trail *scratch, u32 at,
			   const char *invariant)
{
	u32 next = at + 1;

	while (next < way_in(trail) && trail->steps[next].move.cpu != trail->steps[at].move.cpu)
		next++;
	if (next == at + 1 || next >= way_in(trail))
		return;

	copy_without(scratch, trail, 0, 0, -1);
	memmove(&scratch->steps[at + 2], &scratch->steps[at + 1],
		(next - at - 1) * sizeof(struct step));
	scratch->steps[at + 1] = trail->steps[next];
	accept(trail, scratch, invariant);
}

void trail_simplify(struct trail *trail)
{
	static struct trail scratch;
	const char *invariant = machine.violation.invariant;
	u64 budget = machine.nr_steps + MAX_SIMPLIFY_STEPS;
	bool shrunk = true;

	while (shrunk) {
		shrunk = false;
		for (u32 i = way_in(trail); i-- && machine.nr_steps < budget;) {
			if (i < way_in(trail) && trail->steps[i].move.op != MOVE_CONTINUE)
				shrunk |= drop_operations(trail, &scratch, i, invariant);
		}
	}
	for (u32 i = 0; i < way_in(trail) && machine.nr_steps < budget; i++)
		pull_next_step(trail, &scratch, i, invariant);
}
