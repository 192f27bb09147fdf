// SPDX-License-Identifier: GPL-2.0-only
/* A way round a known bug that has to name a field of the tree's. */
#include <kernel/time/tick-internal.h>

#include "timer_tree.h"

/* The smallest fix stores this in hrtimer_get_next_event(). No other CPU has run since that. */
__peek void tree_publish_wakeup(ktime_t wakeup)
{
	struct hrtimer_cpu_base *base = per_cpu_ptr(&hrtimer_bases, check_this_cpu());

	if (base->expires_next < wakeup && check_avoids("idle-cpu-judged-by-stale-expiry"))
		base->expires_next = wakeup;
}
