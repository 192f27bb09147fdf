/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A fixture for tests that reach inside a machine on the simulator's layer.
 * Include it after the standard headers, which kernel macros would disturb.
 */
#ifndef TEST_MACHINE_TEST_H
#define TEST_MACHINE_TEST_H

#include <initializer_list>
#include <random>
#include <string>

#include <gtest/gtest.h>

extern "C" {
#include <env.h>
}

class MachineTest : public testing::Test {
protected:
	void boot(unsigned int nr_cpus, std::initializer_list<env_feature> without = {})
	{
		u64 features_off = 0;

		for (env_feature feature : without)
			features_off |= 1ULL << feature;
		shut_down();
		ASSERT_EQ(env_boot(nr_cpus, features_off), 0);
	}

	void TearDown() override
	{
		shut_down();
	}

	static testing::AssertionResult no_violation()
	{
		const struct env_violation *found = env_first_violation();

		if (!found)
			return testing::AssertionSuccess();
		return testing::AssertionFailure() << found->invariant << ": " << found->detail;
	}

	/* The name of the rule that was broken, for tests that must fail. */
	static std::string take_violation()
	{
		const struct env_violation *found = env_first_violation();
		std::string name = found ? found->invariant : "";

		env_clear_violation();
		return name;
	}

	/* Enter @cpu and make @task, which is not running elsewhere, its current task. */
	static void run_on(unsigned int cpu, task_struct *task)
	{
		layer_enter_cpu(cpu);
		if (task_cpu(task) != cpu)
			move_queued_task(task, cpu);
		schedule_to(task);
	}

	static void go_idle(unsigned int cpu)
	{
		run_on(cpu, cpu_rq(cpu)->idle);
	}

	static u64 count(enum env_event event)
	{
		return sim_counters.events[event];
	}

private:
	static void shut_down()
	{
		EXPECT_TRUE(no_violation());
		env_clear_violation();
		env_shutdown();
	}
};

#endif /* TEST_MACHINE_TEST_H */
