// SPDX-License-Identifier: GPL-2.0-only
#include "timer_driver.h"

namespace {

FOR_EACH_FEATURE_SET(Property);

TEST_P(Property, EveryTimerRunsOnceAndInItsRange)
{
	for (unsigned int seed = 1; seed <= 6; seed++) {
		populate(choices_from_seed(seed), GetParam().off);
		for (int i = 0; i < 2000; i++) {
			step();
			sim_settle();
			compare();
			ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << i;
		}
		for (env_event reached : { EV_TIMER_EXPIRE, EV_TIMER_RESTART, EV_TIMER_REMOTE_START,
					   EV_TIMER_RETRIGGER, EV_HRTICK_FIRE, EV_HRTICK_REMOTE })
			EXPECT_GT(count(reached), 0U) << "seed " << seed << ", event " << reached;
	}
}

} // namespace
