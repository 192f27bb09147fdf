# SPDX-License-Identifier: GPL-2.0-only

# ARGN goes into the environment.
function(add_script name)
  set(path ${PROJECT_SOURCE_DIR}/src)
  add_test(NAME bench.${name} COMMAND ${SCHEDLAB_PYTHON} -B -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(bench.${name} PROPERTIES
    ENVIRONMENT "PYTHONPATH=${path};${ARGN}" LABELS "quick;scripts" TIMEOUT 600)
endfunction()

add_script(ratios)
add_script(compare)
add_script(compare_boots)

if(NOT TARGET schedlab-bench)
  return()
endif()

schedlab_add_test(stats_test SOURCES stats_test.cc LIBRARIES schedlab_stats)
schedlab_add_test(conditions_test SOURCES conditions_test.cc LIBRARIES schedlab_conditions)

add_library(soft_counters MODULE soft_counters.c)
target_link_libraries(soft_counters PRIVATE ${CMAKE_DL_LIBS})

set(program SCHEDLAB_BENCH=$<TARGET_FILE:schedlab-bench>)
add_script(command ${program} SOFT_COUNTERS=$<TARGET_FILE:soft_counters>)
# The flush benchmarks spin on two CPUs.
set_tests_properties(bench.command PROPERTIES PROCESSORS 2)
add_script(variants ${program})
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT SCHEDLAB_SANITIZE)
  add_script(fast_path ${program})
endif()
