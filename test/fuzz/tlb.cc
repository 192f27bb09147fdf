// SPDX-License-Identifier: GPL-2.0-only
/* Overlapping TLB shootdowns, against the validators and a machine that has no TLB. */
#include "../tlb/tlb_driver.h"
#include "fixture.h"

class TlbTarget : public FuzzTarget<Accesses> {
	void TestBody() override
	{
		static const unsigned int sizes[] = { 2, 3, 4, 1, 8, 70 };

		TlbTest::start(choose_from(&input, sizes));
		/* No flush has read them yet. */
		env_features_off = choose_features_off({ TLB_FEATURES(FEATURE_LIST_ENTRY) });
		populate(1 + choose(&input, TLB_NR_DYN_ASIDS));
		if (one_in(&input, 4))
			kvm_guest_init();
		rng = input;
		take_steps(UINT_MAX);
	}
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return TlbTarget().run_input(data, size);
}
