# SPDX-License-Identifier: GPL-2.0-only
set(bare env env/sim env/no-cid env/no-timer env/no-tlb)

# The validator of coupled expiries is exact, in 128 bits.
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  schedlab_add_machine(clock_machine COMPONENTS ${bare} timer/clock invariants/clock)
  schedlab_add_test(clock_test SOURCES clock_test.cc coupled_test.cc LIBRARIES clock_machine)
endif()

schedlab_add_machine(baseline_clock_machine COMPONENTS ${bare} baseline/timer/clock)
schedlab_add_test(baseline_clock_test SOURCES clock_test.cc LIBRARIES baseline_clock_machine)
