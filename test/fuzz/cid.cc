// SPDX-License-Identifier: GPL-2.0-only
/* Concurrency IDs, against the validators and a reference that predicts every ID. */
#include "../cid/owner_reference.h"
#include "fixture.h"

std::unique_ptr<Reference> make_reference()
{
	return std::make_unique<OwnerReference>();
}

class CidTarget : public FuzzTarget<CidTest> {
	/* Up to 16 CPUs, which may leave holes and cross a word of the masks. */
	cpumask choose_cpus()
	{
		unsigned int count = 1 + choose(&input, 16), stride = one_in(&input, 4) ? 9 : 1;
		cpumask possible = {};

		for (unsigned int i = 0; i < count; i++)
			__cpumask_set_cpu(i * stride, &possible);
		return possible;
	}

	void TestBody() override
	{
		cpumask possible = choose_cpus();
		u64 features_off = choose_features_off({ CID_FEATURES(FEATURE_LIST_ENTRY) });
		unsigned int peak = 2 + choose(&input, 24);

		ASSERT_EQ(env_boot_mask(&possible, features_off), 0);
		churn(input, UINT_MAX, peak);
	}
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return CidTarget().run_input(data, size);
}
