/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a GoogleTest fixture's random driver as a target, so that the two share one driver. */
#ifndef TEST_FUZZ_FIXTURE_H
#define TEST_FUZZ_FIXTURE_H

#include <climits>

#include <choices.h>
#include <machine_test.h>

#include "fuzz.h"

template <typename Fixture> class FuzzTarget : public Fixture {
public:
	int run_input(const uint8_t *data, size_t size)
	{
		/* Nothing catches it, so a failed expectation prints itself and aborts. */
		testing::GTEST_FLAG(throw_on_failure) = true;
		input = choices_from_bytes(data, size);
		this->TestBody();
		this->TearDown();
		return 0;
	}

protected:
	choices input = {};

	/* Bits for env_boot(): none, or else any of @features. */
	u64 choose_features_off(std::initializer_list<env_feature> features)
	{
		u64 off = 0;

		if (!one_in(&input, 2))
			return 0;
		for (env_feature feature : features)
			off |= choose(&input, 2) << feature;
		return off;
	}

private:
	void TestBody() override = 0;
};

#define FEATURE_LIST_ENTRY(name, key, help) FEAT_##name,

#endif /* TEST_FUZZ_FIXTURE_H */
