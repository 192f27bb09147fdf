// SPDX-License-Identifier: GPL-2.0-only
/* What holds for the new code and for the baseline. */
#include "clock_fixture.h"

namespace {

using Clock = ClockTest;

constexpr clock_hw_counter APIC_TIMER = { 25000000, 32 };

TEST_F(Clock, DefaultMachineKeepsExactTimeThroughAReplay)
{
	std::mt19937_64 random(1);

	start();
	sim_now = HOUR * 24 * 400 + 123;
	for (int step = 0; step < 20000; step++) {
		ktime_t expires;

		if (random() % 4)
			sim_now += random() % (step % 100 ? NSEC_PER_MSEC : 5 * HOUR);
		else
			sim_now -= random() % (10 * NSEC_PER_MSEC);

		/* Before any read, which could bring the timekeeper up to date. */
		expires = (ktime_t)(sim_now + 1000 + random() % (HOUR / 2));
		ASSERT_EQ(program(expires), 0);
		ASSERT_EQ(clock_hw_expiry(0), (u64)expires);
		ASSERT_EQ(ktime_get(), (ktime_t)sim_now);
	}
}

TEST_F(Clock, AnyCounterKeepsTimeToTheRoundingOfItsFactor)
{
	std::mt19937_64 random(2);

	for (int machine = 0; machine < 200; machine++) {
		u64 hz = 1 + random() % (CLOCK_HW_MAX_HZ >> random() % 24);

		start_on({ hz, 16 + (unsigned int)(random() % 49) });
		for (int step = 0; step < 200; step++) {
			u64 distance = random() % (HOUR >> random() % 40);

			sim_now += distance;
			sim_now -= step % 3 ? 0 : std::min<u64>(sim_now, 3 * NSEC_PER_MSEC);
			ASSERT_NEAR(ktime_get(), sim_now, sim_now * 1e-6 + 1e9 / hz + 1) << hz;
		}
	}
}

TEST_F(Clock, UpdatesLoseNoFractions)
{
	start_on({ 2400000000, 64 });
	while (sim_now < NSEC_PER_SEC) {
		sim_now += 12500;
		update_wall_time();
	}
	EXPECT_EQ(ktime_get(), 2400000000LL * 6990507 >> 24);
}

TEST_F(Clock, OffsetsAreHandedOutOncePerChange)
{
	ktime_t real = -1, boot = -1, tai = -1;
	unsigned int seq = 0;

	start();
	sim_now = 500;
	EXPECT_EQ(ktime_get_update_offsets_now(&seq, &real, &boot, &tai), 500);
	EXPECT_EQ(real, -1);

	timekeeping_set_offsets(1000, 20, 1037);
	EXPECT_EQ(ktime_get_update_offsets_now(&seq, &real, &boot, &tai), 500);
	EXPECT_EQ(std::make_tuple(seq, real, boot, tai), std::make_tuple(1U, 1000, 20, 1037));
	EXPECT_EQ(ktime_get_real(), 1500);
	EXPECT_EQ(ktime_get_boottime(), 520);
	EXPECT_EQ(ktime_get_clocktai(), 1537);
}

TEST_F(Clock, SteeringChangesTheRateAndNotTheTime)
{
	start();
	sim_now = 1000;
	ASSERT_EQ(timekeeping_steer(62500000), 0);
	EXPECT_EQ(ktime_get(), 1000);
	sim_now += 16 * NSEC_PER_SEC;
	EXPECT_EQ(ktime_get(), 1000 + 17 * NSEC_PER_SEC);
	EXPECT_EQ(timekeeping_steer(-TK_MAX_STEER_PPB - 1), -EINVAL);
}

TEST_F(Clock, OnlyABetterSourceTakesOverAndTimeGoesOn)
{
	start();
	sim_now = HOUR + 7;
	register_pm_timer(200);
	EXPECT_EQ(tk_core.clock, &clocksource_tsc);

	clocksource *pm_timer = register_pm_timer(400);

	EXPECT_EQ(tk_core.clock, pm_timer);
	EXPECT_EQ(ktime_get(), (ktime_t)sim_now);
	sim_now += 60 * NSEC_PER_SEC; /* a dozen wraps */
	EXPECT_NEAR(ktime_get(), sim_now, 300);
	EXPECT_EQ(count(EV_INDIRECT_COUNTER_READ), 2U);
}

TEST_F(Clock, CountdownHasAMinimumAndAMaximumDelta)
{
	start_on(TSC_2GHZ, APIC_TIMER);
	sim_now = 1000000;

	EXPECT_EQ(program(1000000, false), -ETIME);
	EXPECT_EQ(clock_hw_expiry(0), CLOCK_HW_NEVER);

	EXPECT_EQ(program(5, true), 0);
	EXPECT_EQ(per_cpu(tick_cpu_device, 0).next_event, 1001000);
	EXPECT_NEAR(clock_hw_expiry(0), 1001000, 40);
	EXPECT_EQ(program(1000001, false), 0);
	EXPECT_NEAR(clock_hw_expiry(0), 1001000, 40);

	EXPECT_EQ(program(5000000), 0);
	EXPECT_NEAR(clock_hw_expiry(0), 5000000, 40);
	EXPECT_EQ(program(HOUR), 0);
	EXPECT_NEAR(clock_hw_expiry(0), sim_now + 40ULL * UINT32_MAX, 1000);
	EXPECT_EQ(count(EV_CLOCKEVENT_PROGRAM), 5U);
}

TEST_F(Clock, UncoupledComparatorCostsTwoCounterReads)
{
	start({ FEAT_COUPLED_CLOCKEVENT, FEAT_INLINE_READ });
	program(4000000);
	EXPECT_EQ(clock_hw_expiry(0), 4000000U);
	EXPECT_EQ(count(EV_COUNTER_READ), 2U);
	EXPECT_EQ(count(EV_INDIRECT_COUNTER_READ), 1U);
}

TEST_F(Clock, NarrowComparatorWorksAcrossAWrap)
{
	start_on({ 1000000000, 24 });
	sim_now = (5 << 24) - 100;
	program((ktime_t)sim_now + 2000);
	EXPECT_EQ(clock_hw_expiry(0), sim_now + 2000);
}

TEST_F(Clock, DeviceIsQuietWhenAcknowledgedStoppedOrDead)
{
	start();
	program(5000);
	EXPECT_EQ(clock_hw_expiry(1), CLOCK_HW_NEVER);
	clock_hw_ack(0);
	EXPECT_EQ(clock_hw_expiry(0), CLOCK_HW_NEVER);

	program(6000);
	program(KTIME_MAX);
	EXPECT_EQ(clock_hw_expiry(0), CLOCK_HW_NEVER);
	EXPECT_EQ(count(EV_CLOCKEVENT_PROGRAM), 2U);
	EXPECT_EQ(count(EV_CLOCKEVENT_STOP), 1U);

	program(7000);
	local_irq_disable();
	clock_cpu_dying();
	program(8000);
	EXPECT_EQ(clock_hw_expiry(0), CLOCK_HW_NEVER);

	local_irq_disable();
	clock_cpu_starting();
	program(9000);
	EXPECT_EQ(clock_hw_expiry(0), 9000U);
}

TEST_F(Clock, HardwareIsChosenForOneBootAndWithinLimits)
{
	for (clock_hw_config bad : { clock_hw_config{ { 0, 64 }, CLOCK_HW_COMPARATOR, {} },
				     clock_hw_config{ { 1000, 65 }, CLOCK_HW_COMPARATOR, {} },
				     clock_hw_config{ TSC_2GHZ, CLOCK_HW_COUNTDOWN, {} } })
		EXPECT_EQ(clock_hw_select(&bad), -EINVAL);

	start_on(ACPI_PM);
	EXPECT_EQ(clocksource_tsc.freq_khz, 3579U);
	start();
	EXPECT_EQ(clocksource_tsc.freq_khz, 2000000U);
}

} // namespace
