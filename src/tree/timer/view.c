// SPDX-License-Identifier: GPL-2.0-only
/* A timer as the tree's own accessors show it, so that no field is named. */
#include <linux/compiler.h>

/* A look is no scheduling point. */
#undef READ_ONCE
#define READ_ONCE(x) (x)

#include "timer_tree.h"

__peek struct timer_view timer_adapter_view(unsigned int number)
{
	struct hrtimer *timer = number < MAX_TIMERS ? &tree_timers[number] :
						      tree_hrtick(number - MAX_TIMERS);

	return (struct timer_view){
		.queued = hrtimer_is_queued(timer),
		.cpu = tree_cpu_of(timer),
		.soft = hrtimer_get_softexpires(timer),
		.hard = hrtimer_get_expires(timer),
	};
}
