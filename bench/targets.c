// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "catalog.h"
#include "targets.h"

/* A noisy run finds no difference either, so a tie must rule out a speedup below this. */
#define TIE_FLOOR 0.9

static const struct target targets[] = {
	{ "timerqueue/hrtick/", BASELINE, "1.5x", 1.5, false },
	{ "timerqueue/hold/", BASELINE, "no slower", 1, true },
	{ "timerqueue/hrtick/", "boost-intrusive", "ahead", 1, false },
	{ "timerqueue/hold/", "boost-intrusive", "ahead", 1, false },
	{ "timerqueue/trace", "boost-intrusive", "ahead", 1, false },
	{ "hrtimer/restart/", BASELINE, "2x", 2, false },
	{ "cid/switch/", BASELINE, "2x", 2, false },
	{ "tlb/flush/", BASELINE, "no slower", 1, true },
	{},
};

const struct target *target_for(const char *benchmark, const char *against)
{
	for (const struct target *target = targets; target->name; target++) {
		if (!strncmp(benchmark, target->prefix, strlen(target->prefix)) &&
		    !strcmp(against, target->against))
			return target;
	}
	return NULL;
}

const char *target_outcome(const struct target *target, struct estimate speedup,
			   enum verdict verdict)
{
	if (verdict == VERDICT_SLOWER)
		return "missed";
	if (target->tie_will_do)
		return speedup.low >= TIE_FLOOR ? "met" : "unclear";
	if (speedup.high < target->speedup)
		return "missed";
	return verdict == VERDICT_FASTER && speedup.low >= target->speedup ? "met" : "unclear";
}
