// SPDX-License-Identifier: GPL-2.0-only
/* Making every step of one state. */
#include <string.h>

#include "search.h"

const struct step *step_in_trial;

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
	if (i == nr_actors) {
		actors[nr_actors++] = *move;
		machine.lessons++;
	}
	return i;
}

void expand(const struct image *core, struct leeway leeway, bool owed_only, void (*visit)(u8 actor))
{
	static struct move moves[MAX_MOVES];
	static struct leeway_copy copy;
	static struct step step;
	unsigned int nr_moves;
	bool at_parent = true;

	state_switch(core);
	leeway_restore(leeway);
	/* What it points to does not outlast a visit. */
	leeway = leeway_save(&copy);

	nr_moves = machine_moves(moves);
	check_not_deadlocked(moves, nr_moves);
	if (owed_only)
		nr_moves = keep_owed_moves(moves, nr_moves);

	step_in_trial = &step;
	for (unsigned int i = 0; i < nr_moves; i++) {
		step = (struct step){ .move = moves[i] };
		do {
			u8 actor;

			if (!at_parent) {
				state_switch(core);
				leeway_restore(leeway);
			}
			at_parent = false;
			actor = moves[i].owed ? actor_of(&moves[i]) : NO_ACTOR;
			machine_step(&step, STEP_EXPLORE);
			/* Stores arrive in the end, so a loop that needs stale reads is no livelock. */
			visit(machine.read_stale ? NO_ACTOR : actor);
		} while (step_next_choices(&step));
	}
	step_in_trial = NULL;
}
