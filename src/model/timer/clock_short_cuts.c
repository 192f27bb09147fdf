// SPDX-License-Identifier: GPL-2.0-only
/* Keeping the inlined read and the coupled conversion in step with the timekeeper. */
#include <clock_hooks.h>

const struct clock_probes *clock_probes;

void clock_hook_register(struct clocksource *cs)
{
	if (!coupled_supported(cs->freq_khz, cs->mask))
		cs->flags &= ~CLOCK_SOURCE_HAS_COUPLED_CLOCK_EVENT;
}

/* The indirect call is right for any source, so it covers the change. */
void clock_hook_before_change(struct timekeeper *tk)
{
	WRITE_ONCE(tk->read_inlined, false);
}

void clock_hook_after_change(struct timekeeper *tk)
{
	bool can_inline = tk->clock->flags & CLOCK_SOURCE_CAN_INLINE_READ;

	WRITE_ONCE(tk->read_inlined, can_inline && env_feat(INLINE_READ));
}

void clock_hook_install(struct timekeeper *tk)
{
	const struct clocksource *cs = tk->clock;

	/* An id with no factors would let a device convert with those of another source. */
	if (!(cs->flags & CLOCK_SOURCE_HAS_COUPLED_CLOCK_EVENT)) {
		WRITE_ONCE(tk->cs_id, CSID_GENERIC);
		return;
	}
	coupled_factors_init(&tk->cs_ns_to_cyc, cs->freq_khz, tk->mult, tk->shift, cs->mask);
	WRITE_ONCE(tk->cs_id, cs->id);
}

void clock_hook_steer(struct timekeeper *tk)
{
	if (tk->cs_id != CSID_GENERIC)
		coupled_factors_update(&tk->cs_ns_to_cyc, tk->mult, tk->shift, tk->clock->mask);
}

bool ktime_expiry_to_cycles(enum clocksource_ids id, ktime_t expires, u64 *cycles)
{
	const struct timekeeper *tk = &tk_core;
	unsigned int seq;

	/* Spares a machine that runs on another source the read section. */
	if (id == CSID_GENERIC || READ_ONCE(tk->cs_id) != id)
		return false;

	tk_follow_clock_jump();
	do {
		seq = read_seqcount_begin(&tk->seq);
		if (tk->cs_id != id)
			return false;
		*cycles = coupled_expiry_to_cycles(&tk->cs_ns_to_cyc, tk->base, tk->cycle_last,
						   expires);
	} while (read_seqcount_retry(&tk->seq, seq));

	trace_expiry_to_cycles(id, expires, *cycles);
	return true;
}
