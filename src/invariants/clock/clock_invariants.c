// SPDX-License-Identifier: GPL-2.0-only
#include <clock_hooks.h>
#include <clock_invariants.h>

#define ACCURATE "coupled-accurate"
#define MATCHES	 "clock-matches-source"

#define DESIGN_RANGE_NS (3600 * NSEC_PER_SEC)
#define TOLERANCE_SHIFT 20

static bool mismatch(const char *what)
{
	env_violation(MATCHES, "%s", what);
	return false;
}

static bool check_inlined_read(void)
{
	return tk_core.clock == &clocksource_tsc ||
	       mismatch("the inlined read is on, and the current source is another counter");
}

static bool check_coupled_source(enum clocksource_ids id)
{
	if (tk_core.clock->id != id)
		return mismatch("expiries are converted for a source that is not the current one");
	return tk_core.clock->flags & CLOCK_SOURCE_HAS_COUPLED_CLOCK_EVENT ||
	       mismatch("expiries are converted for a source that is not coupled");
}

bool check_clock_matches_source(void)
{
	if (tk_core.seq.sequence & 1)
		return true;
	if (tk_core.read_inlined && !check_inlined_read())
		return false;
	return tk_core.cs_id == CSID_GENERIC || check_coupled_source(tk_core.cs_id);
}

/* A narrow counter ends the range early. Steering may take the factor to 2^23. */
static s64 range_ns(void)
{
	u64 narrow = tk_core.clock->mask >> 23;

	return narrow < DESIGN_RANGE_NS ? narrow : DESIGN_RANGE_NS;
}

bool check_coupled_accurate(enum clocksource_ids id, ktime_t expires, u64 cycles)
{
	const struct timekeeper *tk = &tk_core;
	s64 distance = expires > tk->base ? expires - tk->base : 0;
	/* Exact, in units of 2^-shift ns. One cycle is tk->mult of them. */
	__int128 got = (__int128)(s64)(cycles - tk->cycle_last) * tk->mult;
	__int128 latest = (__int128)distance << tk->shift;
	__int128 earliest = (__int128)(distance < range_ns() ? distance : range_ns()) << tk->shift;

	if (!check_coupled_source(id))
		return false;
	if (got >= earliest - (earliest >> TOLERANCE_SHIFT) - tk->mult &&
	    got <= latest + (latest >> TOLERANCE_SHIFT) + tk->mult)
		return true;

	env_violation(ACCURATE, "the expiry %lld became a count that is %lld ns away from it",
		      expires, (s64)((got - latest) >> tk->shift));
	return false;
}

static void probe_inlined_read(void)
{
	check_inlined_read();
}

static void probe_expiry_to_cycles(enum clocksource_ids id, ktime_t expires, u64 cycles)
{
	check_coupled_accurate(id, expires, cycles);
}

void watch_clock_invariants(void)
{
	static const struct clock_probes probes = {
		.inlined_read = probe_inlined_read,
		.expiry_to_cycles = probe_expiry_to_cycles,
	};

	clock_probes = &probes;
}
