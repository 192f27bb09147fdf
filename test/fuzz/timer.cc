// SPDX-License-Identifier: GPL-2.0-only
/* The hrtimer core and the hrtick, against the validators and a list of what is due when. */
#include "../timer/timer_driver.h"
#include "fixture.h"

class TimerTarget : public FuzzTarget<Property> {
	void TestBody() override
	{
		u64 features_off = choose_features_off({ TIMER_FEATURES(FEATURE_LIST_ENTRY) });

		populate(input, features_off);
		while (choices_left(&rng)) {
			step();
			sim_settle();
			compare();
		}
	}
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return TimerTarget().run_input(data, size);
}
