# SPDX-License-Identifier: GPL-2.0-only

# A model's clocks without its hrtimers, which would take the event devices for themselves.
function(add_clock_machine name)
  schedlab_add_machine(${name} COMPONENTS env env/sim ${ARGN})
  get_property(sources TARGET ${name} PROPERTY SOURCES)
  list(FILTER sources EXCLUDE REGEX "/(hrti[^/]*|tick|[^/]*_linked|timerqueue)\\.c$")
  set_property(TARGET ${name} PROPERTY SOURCES ${sources})
  target_include_directories(${name} BEFORE PUBLIC no-hrtimers)
endfunction()

# The validator of coupled expiries is exact, in 128 bits.
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_clock_machine(clock_machine model/timer invariants/clock)
  schedlab_add_test(clock_test SOURCES clock_test.cc coupled_test.cc LIBRARIES clock_machine)
endif()

add_clock_machine(baseline_clock_machine model/linux-6.12/timer)
schedlab_add_test(baseline_clock_test SOURCES clock_test.cc LIBRARIES baseline_clock_machine)
