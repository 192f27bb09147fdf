// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every schedule, each run from the start, with no visited set and no saved
 * state but the first. Only tiny scenarios without loops end. It is here to
 * check the real search, which must find the same states at rest.
 */
#include "search.h"

#define MAX_STEPS 64

static void enumerate_from(struct trail *trail)
{
	struct move moves[MAX_MOVES];
	unsigned int nr_moves;

	limits_poll();
	if (machine_check_state())
		coverage_note_rest(coverage_outcome());
	nr_moves = machine_moves(moves);
	check_not_deadlocked(moves, nr_moves);
	totals.walks += !nr_moves;
	if (trail->length == MAX_STEPS)
		machine_give_up(ESCAPE_LIMIT, "a schedule is too long to enumerate");

	for (unsigned int i = 0; i < nr_moves; i++) {
		struct step step = { .move = moves[i] };

		do {
			trail_follow(trail);
			trail_append(trail, &step);
			machine_step(&trail->steps[trail->length - 1], STEP_EXPLORE);
			totals.transitions++;
			enumerate_from(trail);
			step = trail->steps[--trail->length];
		} while (step_next_choices(&step));
	}
}

int search_enumerate(struct trail *trail)
{
	int escape = sigsetjmp(machine.escape, 0);

	if (escape)
		return escape;
	/* What the reductions learnt on the way would not apply to the schedules before. */
	machine.reduce = false;
	enumerate_from(trail);
	return 0;
}
