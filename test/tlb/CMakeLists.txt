# SPDX-License-Identifier: GPL-2.0-only
set(alone env env/sim invariants/tlb)
schedlab_add_machine(tlb_machine COMPONENTS ${alone} model/tlb)
schedlab_add_machine(tlb_baseline_machine COMPONENTS ${alone} model/linux-6.12/tlb)

schedlab_add_test(tlb_test SOURCES shootdown_test.cc property_test.cc series_test.cc
                  LIBRARIES tlb_machine)
schedlab_add_test(tlb_baseline_test SOURCES shootdown_test.cc property_test.cc
                  LIBRARIES tlb_baseline_machine)
target_compile_definitions(tlb_test PRIVATE TLB_BASELINE=0)
target_compile_definitions(tlb_baseline_test PRIVATE TLB_BASELINE=1)
# CMake leaves out a standard that is gcc's default, but it is not clang-tidy 14's.
target_compile_options(tlb_test PRIVATE -std=gnu++17)
target_compile_options(tlb_baseline_test PRIVATE -std=gnu++17)
