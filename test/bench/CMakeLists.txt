# SPDX-License-Identifier: GPL-2.0-only
set(path ${PROJECT_SOURCE_DIR}/sim/report:${PROJECT_SOURCE_DIR}/bench/compare)
foreach(name ratios compare)
  add_test(NAME bench.${name} COMMAND Python3::Interpreter -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(bench.${name} PROPERTIES
    ENVIRONMENT PYTHONPATH=${path} LABELS "quick;scripts" TIMEOUT 300)
endforeach()

if(NOT TARGET schedlab-bench)
  return()
endif()

schedlab_add_test(stats_test SOURCES stats_test.cc LIBRARIES schedlab_stats)

add_test(NAME bench_smoke
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/smoke_test.py
          $<TARGET_FILE:schedlab-bench>)
# The flush benchmarks spin on two CPUs.
set_tests_properties(bench_smoke PROPERTIES LABELS quick TIMEOUT 600 PROCESSORS 2)
