# SPDX-License-Identifier: GPL-2.0-only
set(around env env/sim env/rbtree invariants/timer)
set(tests hrtimer_test.cc hrtick_test.cc property_test.cc validators_test.cc)

schedlab_add_machine(timer_machine COMPONENTS ${around} model/timer)
schedlab_add_test(timer_test SOURCES ${tests} LIBRARIES timer_machine)

schedlab_add_machine(baseline_timer_machine COMPONENTS ${around} model/linux-6.12/timer)
schedlab_add_test(baseline_timer_test SOURCES ${tests} LIBRARIES baseline_timer_machine)
