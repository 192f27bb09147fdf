# SPDX-License-Identifier: GPL-2.0-only
if(NOT TARGET schedlab-bench)
  return()
endif()

schedlab_add_test(stats_test SOURCES stats_test.cc LIBRARIES schedlab_stats)

add_test(NAME bench_smoke
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/smoke_test.py
          $<TARGET_FILE:schedlab-bench>)
# The flush benchmarks spin on two CPUs.
set_tests_properties(bench_smoke PROPERTIES LABELS quick TIMEOUT 600 PROCESSORS 2)
