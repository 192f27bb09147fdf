// SPDX-License-Identifier: GPL-2.0-only
/*
 * Expiry times are on the timers' clocks and timestamps on the trace's. The
 * replay runs on the monotonic clock, and learns the offsets from
 * hrtimer_expire_entry, which has a time of each kind.
 */
#include "translator.h"

#define NSEC_PER_SEC 1000000000LL

/* No machine has been up for 31 years, and KTIME_MAX stands for never. */
#define WALL_CLOCK_MIN (1000000000LL * NSEC_PER_SEC)
#define WALL_CLOCK_MAX (4 * WALL_CLOCK_MIN)

/* NTP steers the monotonic clock by at most 500 parts per million. */
#define DRIFT_DIVISOR 2000

static int64_t clamp_time(int64_t time)
{
	if (time < 0)
		return 0;
	return time < OP_MAX_TIME ? time : OP_MAX_TIME;
}

bool is_wall_clock_time(int64_t time)
{
	return time >= WALL_CLOCK_MIN && time < WALL_CLOCK_MAX;
}

int64_t clocks_event_time(const struct clocks *clocks, const struct trace_event *event)
{
	return clamp_time(clamp_time(event->time_ns) + clocks->offset);
}

/* Until a wall-clock timer has expired, the others stay decades away. */
int64_t clocks_timer_time(const struct clocks *clocks, int64_t time)
{
	return clamp_time(is_wall_clock_time(time) ? time - clocks->wall_offset : time);
}

static bool roughly_equal(int64_t a, int64_t b)
{
	return a - b < NSEC_PER_SEC && b - a < NSEC_PER_SEC;
}

/* The now= field is the more exact, unless it is on yet another clock, such as boot time. */
int64_t clocks_expiry_time(const struct clocks *clocks, const struct trace_event *expiry)
{
	int64_t stamped = clocks_event_time(clocks, expiry);
	int64_t now = clocks_timer_time(clocks, expiry->hrtimer.now);

	return roughly_equal(now, stamped) ? now : stamped;
}

/*
 * The timestamp is taken after now=, sometimes long after, so the largest
 * offset is the best one. It may sink only as fast as clocks drift.
 */
void clocks_learn(struct clocks *clocks, const struct event *expiry)
{
	bool is_tick = expiry->symbol == SYMBOL_TICK || expiry->symbol == SYMBOL_HRTICK;
	int64_t stamp = clamp_time(expiry->trace.time_ns);
	int64_t now = clamp_time(expiry->trace.hrtimer.now);
	int64_t monotonic = clocks_event_time(clocks, &expiry->trace);
	int64_t offset = now - stamp;

	if (is_wall_clock_time(now)) {
		if (!clocks->wall_offset || !roughly_equal(now - clocks->wall_offset, monotonic))
			clocks->wall_offset = now - monotonic;
		return;
	}
	if (clocks->from_tick && !is_tick)
		return;

	if (clocks->known && roughly_equal(now, monotonic)) {
		int64_t elapsed = stamp > clocks->learnt_at ? stamp - clocks->learnt_at : 0;
		int64_t lowest = clocks->offset - elapsed / DRIFT_DIVISOR;

		if (offset < lowest)
			offset = lowest;
	}
	clocks->offset = offset;
	clocks->learnt_at = stamp;
	clocks->known = true;
	clocks->from_tick = is_tick;
}

void clocks_init(struct clocks *clocks, const struct lookahead *ahead)
{
	const struct event *event;

	for (size_t n = 0; !clocks->from_tick && (event = lookahead_peek(ahead, n)); n++) {
		if (event->trace.type == TRACE_HRTIMER_EXPIRE_ENTRY)
			clocks_learn(clocks, event);
	}
}
