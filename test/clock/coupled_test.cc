// SPDX-License-Identifier: GPL-2.0-only
/* The inlined read and coupled clock events, which only the new code has. */
#include "clock_fixture.h"

extern "C" {
#include <clock_invariants.h>
}

namespace {

using Coupled = ClockTest;

TEST_F(Coupled, ConversionTable)
{
	const struct {
		clock_hw_counter counter;
		u32 mult, shift, inverse_mult, inverse_shift;
		u64 maxns, cycles_for_4ms, early_at_4ms, early_at_1s;
	} rows[] = {
		{ TSC_2GHZ, 4194304, 23, 2097152, 20, 8796093022207, 8000000, 0, 0 },
		{ { 2400000000, 64 }, 6990507, 24, 2516582, 20, 7330078683590, 9599998, 1, 112 },
		{ { 24000000, 56 }, 699050667, 24, 3221225, 27, 5726623900402, 95999, 42, 167 },
	};

	for (const auto &row : rows) {
		auto cycles_for = [](ktime_t expires) {
			u64 cycles = 0;

			EXPECT_TRUE(ktime_expiry_to_cycles(CSID_X86_TSC, expires, &cycles));
			return cycles;
		};
		auto early_at = [&](ktime_t expires) {
			return expires - (cycles_for(expires) * row.mult >> row.shift);
		};

		start_on(row.counter);
		EXPECT_EQ(tk_core.mult, row.mult);
		EXPECT_EQ(tk_core.shift, row.shift);
		EXPECT_EQ(tk_core.cs_ns_to_cyc.mult, row.inverse_mult);
		EXPECT_EQ(tk_core.cs_ns_to_cyc.shift, row.inverse_shift);
		EXPECT_EQ(tk_core.cs_ns_to_cyc.maxns, row.maxns);
		EXPECT_EQ(cycles_for(4 * NSEC_PER_MSEC), row.cycles_for_4ms);
		EXPECT_EQ(early_at(4 * NSEC_PER_MSEC), row.early_at_4ms);
		EXPECT_EQ(early_at(NSEC_PER_SEC), row.early_at_1s);
	}
}

TEST_F(Coupled, ReadsNoCounterAndHasNoMinimumDelta)
{
	start();
	sim_now = 1000000;
	EXPECT_EQ(program(1000001), 0);
	EXPECT_EQ(clock_hw_expiry(0), 1000001U);
	EXPECT_EQ(program(5, false), 0);
	EXPECT_LE(clock_hw_expiry(0), sim_now);
	EXPECT_EQ(count(EV_CLOCKEVENT_COUPLED), 2U);
	EXPECT_EQ(count(EV_COUNTER_READ), 0U);
}

TEST_F(Coupled, DistantExpiryIsClampedInsteadOfWrapping)
{
	start();
	program(KTIME_MAX - 1);
	EXPECT_EQ(clock_hw_expiry(0), 8796093022207U);
}

TEST_F(Coupled, DeviceFiresOnTimeAtAnyRateUnderSteering)
{
	std::mt19937_64 random(3);

	for (int machine = 0; machine < 200; machine++) {
		u64 hz = 1000000 + random() % ((CLOCK_HW_MAX_HZ - 1000000) >> random() % 16);

		start_on({ hz, machine % 2 ? 64U : 56U });
		watch_clock_invariants();
		for (int step = 0; step < 100; step++) {
			s64 ppb = (s64)(random() % (2 * TK_MAX_STEER_PPB)) - TK_MAX_STEER_PPB;
			u64 delay = random() % ((machine % 2 ? HOUR : NSEC_PER_SEC) >> step % 30);

			ASSERT_EQ(timekeeping_steer(ppb / (1 << step % 20)), 0);
			ktime_t expires = ktime_get() + (ktime_t)delay;

			program(expires);
			sim_now = std::max(sim_now, clock_hw_expiry(0));
			ASSERT_LE(ktime_get(), expires + 2) << hz;
			ASSERT_GE(ktime_get(), expires - (s64)(1.1e9 / hz + delay * 0x1p-20 + 2))
				<< hz;
		}
		ASSERT_EQ(count(EV_CLOCKEVENT_COUPLED), 100U);
		ASSERT_TRUE(no_violation()) << hz;
	}
}

TEST_F(Coupled, NarrowAndSlowCountersTakeTheRelativePath)
{
	for (clock_hw_counter counter : { clock_hw_counter{ 1000000000, 32 }, { 500, 64 } }) {
		start_on(counter);
		program(NSEC_PER_SEC);
		EXPECT_NEAR(clock_hw_expiry(0), NSEC_PER_SEC, 1e9 / counter.hz);
		EXPECT_EQ(count(EV_CLOCKEVENT_COUPLED), 0U);
	}
}

TEST_F(Coupled, BothShortCutsFollowTheCurrentSource)
{
	auto use_clock = [] {
		program(ktime_get() + NSEC_PER_MSEC);
		EXPECT_NEAR(clock_hw_expiry(0), sim_now + NSEC_PER_MSEC, 600);
		EXPECT_TRUE(check_clock_matches_source());
		sim_now += NSEC_PER_SEC;
		return std::make_pair(count(EV_CLOCKEVENT_COUPLED),
				      count(EV_INDIRECT_COUNTER_READ));
	};

	start();
	watch_clock_invariants();
	EXPECT_EQ(use_clock(), std::make_pair(1ULL, 0ULL));
	timekeeping_notify(register_pm_timer(200));
	EXPECT_EQ(use_clock(), std::make_pair(1ULL, 2ULL));
	timekeeping_notify(&clocksource_tsc);
	EXPECT_EQ(use_clock(), std::make_pair(2ULL, 2ULL));
}

TEST_F(Coupled, FactorLeftBehindBySteeringIsCaught)
{
	start();
	watch_clock_invariants();
	coupled_factors unsteered = tk_core.cs_ns_to_cyc;

	for (s32 ppb : { 5000, -5000 }) {
		timekeeping_steer(ppb);
		tk_core.cs_ns_to_cyc = unsteered;
		program(4 * NSEC_PER_MSEC);
		EXPECT_EQ(take_violation(), "coupled-accurate");
	}
}

TEST_F(Coupled, ShortCutsLeftOnForAnotherSourceAreCaught)
{
	start();
	watch_clock_invariants();
	register_pm_timer(400);

	tk_core.read_inlined = true;
	ktime_get();
	EXPECT_EQ(take_violation(), "clock-matches-source");
	EXPECT_FALSE(check_clock_matches_source());
	EXPECT_EQ(take_violation(), "clock-matches-source");

	tk_core.read_inlined = false;
	tk_core.cs_id = CSID_X86_TSC;
	program(NSEC_PER_MSEC);
	EXPECT_EQ(take_violation(), "clock-matches-source");
	EXPECT_FALSE(check_clock_matches_source());
	EXPECT_EQ(take_violation(), "clock-matches-source");
}

} // namespace
