// SPDX-License-Identifier: GPL-2.0-only
/*
 * A state has a core, which is all that the checked code and the rules can see, and
 * a leeway: the budgets that are left, and the old stores that may still be read.
 * S covers T if their cores are equal, S has used no more of any budget, each list
 * of messages in T is the newer end of that in S, and no view of S is further
 * along. The search leaves out a state that another covers.
 *
 * Safety. S can make every step of T, by choosing the message of the same age, and
 * its result covers T's:
 *  - A budget only ever forbids a move.
 *  - A view only ever forbids a message, and views change only by joins and copies,
 *    which keep their order.
 *  - The cap on history drops the oldest message of a full list. If T's list is
 *    full, S has the same list and drops the same. If not, S drops one that T lacks.
 *  - What S forgets, all its CPUs have passed. So have T's, and T forgets it too.
 * So every core that can be reached is reached, and no deeper. And a state
 * is only ever left out, never made up, so every failure is real.
 *
 * Liveness. An edge leads to the state that covers its real target. The owed moves
 * of a state depend on its core alone, and each has an edge, as it can read the
 * newest messages. So a fair endless run is matched, actor for actor, by an endless
 * path in the graph, and what that path visits for ever is a fair cycle: none is
 * hidden. One could be invented, since such an edge gives leeway back, and a store
 * needs leeway to land before a newer one. So search.c takes a cycle for a hint,
 * and reports only what it finds again with dominance off.
 */
#include "search.h"

bool leeway_covers(struct leeway_parts wide, struct leeway_parts narrow)
{
	u8 used_more = 0;

	for (size_t i = 0; i < sizeof(machine.ops_used); i++)
		used_more |= wide.ops_used[i] > narrow.ops_used[i];
	return !used_more && history_covers(wide.messages, narrow.messages);
}
