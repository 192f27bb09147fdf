/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TEST_CLOCK_FIXTURE_H
#define TEST_CLOCK_FIXTURE_H

#include <cerrno>

#include "machine_test.h"

extern "C" {
#include <clock_hooks.h>
}

constexpr u64 HOUR = 3600 * NSEC_PER_SEC;

constexpr clock_hw_counter TSC_2GHZ = { 2000000000, 64 };
constexpr clock_hw_counter ACPI_PM = { 3579545, 24 };

/* Two CPUs with clocks, and no timers on top. */
class ClockTest : public MachineTest {
protected:
	void start(std::initializer_list<env_feature> without = {})
	{
		boot(2, without);
		clock_boot();
		for (unsigned int cpu : { 1, 0 }) {
			layer_enter_cpu(cpu);
			local_irq_disable();
			clock_cpu_starting();
			local_irq_enable();
		}
	}

	void start_on(clock_hw_counter counter, clock_hw_counter countdown = {})
	{
		clock_hw_config config = { counter,
					   countdown.hz ? CLOCK_HW_COUNTDOWN : CLOCK_HW_COMPARATOR,
					   countdown };

		ASSERT_EQ(clock_hw_select(&config), 0);
		start();
	}

	static int program(ktime_t expires, bool force = true)
	{
		local_irq_disable();
		int err = tick_program_event(expires, force);

		local_irq_enable();
		return err;
	}

	clocksource *register_pm_timer(int rating)
	{
		pm_timer.read = clocksource_hw_read;
		pm_timer.hw = ACPI_PM;
		pm_timer.rating = rating;
		clocksource_register(&pm_timer);
		return &pm_timer;
	}

private:
	clocksource pm_timer{};
};

#endif /* TEST_CLOCK_FIXTURE_H */
