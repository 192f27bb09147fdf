// SPDX-License-Identifier: GPL-2.0-only
/* Copies of a whole state: the image of its core, and its leeway. */
#include <string.h>

#include "search.h"

static struct leeway leeway_of(const struct snapshot *snapshot)
{
	return (struct leeway){ snapshot->leeway.ops_used, &snapshot->leeway.history };
}

void snapshot_save(struct snapshot *snapshot)
{
	state_save(&snapshot->core);
	leeway_save(&snapshot->leeway);
}

void snapshot_restore(const struct snapshot *snapshot)
{
	state_restore(&snapshot->core);
	leeway_restore(leeway_of(snapshot));
}

bool snapshot_equals(const struct snapshot *a, const struct snapshot *b)
{
	return a->core.size == b->core.size &&
	       memcmp(a->core.words, b->core.words, a->core.size) == 0 &&
	       leeway_equals(leeway_of(a), leeway_of(b));
}
