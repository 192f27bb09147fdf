# SPDX-License-Identifier: GPL-2.0-only
find_package(benchmark REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)
if(NOT TARGET schedlab_report)
  add_subdirectory(${PROJECT_SOURCE_DIR}/sim/report report)
endif()

add_library(schedlab_stats STATIC stats.c)
target_include_directories(schedlab_stats PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(schedlab_stats PUBLIC m)

add_library(schedlab_conditions STATIC conditions.c)
target_include_directories(schedlab_conditions PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(schedlab_conditions PUBLIC schedlab_report)

add_executable(schedlab-bench
  catalog.c contest.c counters.c host.c main.c modules.c notes.c options.c render_json.c
  render_table.c run.c stopwatch.cc summary.c targets.c)
target_link_libraries(schedlab-bench PRIVATE
  schedlab_conditions schedlab_stats benchmark::benchmark PkgConfig::HWLOC Threads::Threads
  ${CMAKE_DL_LIBS})
set_target_properties(schedlab-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SCHEDLAB_LIBEXEC_DIR})

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" flags)
string(REPLACE "\"" "'" flags "${flags}")
string(REPLACE "GNU" "gcc" compiler "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
set(fit 1)
if(SCHEDLAB_SANITIZE OR NOT flags MATCHES "-O[23s]")
  set(fit 0)
endif()

include(FinishArms.cmake)
target_compile_definitions(schedlab-bench PRIVATE NR_LAYOUTS=${nr_layouts}
  BENCH_COMPILER="${compiler}" BENCH_FLAGS="${flags} ${arm_flags}" BENCH_BUILD_IS_FIT=${fit})

# An arm: one file of loops, over a native machine that has only the subsystem being timed.
function(add_arm name loops)
  file(GLOB source loops/${loops}.c loops/${loops}.cc)
  schedlab_add_module(bench-${name} SOURCES ${source} COMPONENTS env env/native ${ARGN})
  set_target_properties(bench-${name} PROPERTIES PREFIX "")
  add_dependencies(schedlab-bench bench-${name})
endfunction()

# Our arm and the baseline. Each of ARGN is a component of them all.
function(add_family name component)
  add_arm(${name} ${name} model/${component} ${ARGN})
  add_arm(${name}-baseline ${name} model/linux-6.12/${component} ${ARGN})
endfunction()

include(queue/Arms.cmake)

add_family(hrtimer timer env/rbtree)
add_family(cid cid)
add_family(tlb tlb)
add_arm(tlb-unaligned tlb model/tlb)

# These folders have a header that wraps one of src/.
target_include_directories(bench-hrtimer BEFORE PRIVATE loops/real-counter)
target_include_directories(bench-hrtimer-baseline BEFORE PRIVATE loops/real-counter)
target_include_directories(bench-tlb-unaligned BEFORE PRIVATE loops/unaligned)

finish_arms()

