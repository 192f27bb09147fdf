# SPDX-License-Identifier: GPL-2.0-only
set(alone env env/sim)
schedlab_add_machine(cid_machine COMPONENTS ${alone} model/cid invariants/cid)
schedlab_add_machine(cid_baseline_machine COMPONENTS ${alone} model/linux-6.12/cid invariants/cid-6.12)

schedlab_add_test(cid_test SOURCES contract_test.cc mm_cid_test.cc validators_test.cc
                  LIBRARIES cid_machine)
schedlab_add_test(cid_baseline_test SOURCES contract_test.cc baseline_test.cc
                  LIBRARIES cid_baseline_machine)
