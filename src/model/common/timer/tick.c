// SPDX-License-Identifier: GPL-2.0-only
/* The state of the periodic tick. */
#include "hrtimer_internal.h"

static DEFINE_PER_CPU(bool, tick_stopped);

void tick_nohz_set_stopped(bool stopped)
{
	this_cpu_write(tick_stopped, stopped);
}

bool tick_nohz_tick_stopped(void)
{
	return *raw_cpu_ptr(&tick_stopped);
}

/* Linux 6.12's way, which writes the device twice if the stopped tick is the first timer. */
void tick_cancel_and_restart(struct hrtimer *tick, ktime_t last_tick, ktime_t now, ktime_t period)
{
	hrtimer_cancel(tick);
	hrtimer_set_expires(tick, last_tick);
	hrtimer_forward(tick, now, period);
	hrtimer_start_expires(tick, HRTIMER_MODE_ABS_PINNED_HARD);
}
