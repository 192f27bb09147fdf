# SPDX-License-Identifier: GPL-2.0-only
foreach(name stats compare compare_boots)
  schedlab_add_python_test(bench ${name})
endforeach()

if(NOT TARGET schedlab-bench)
  return()
endif()

add_library(soft_counters MODULE soft_counters.c)
target_link_libraries(soft_counters PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(soft_counters PRIVATE -fno-sanitize=all)
target_link_options(soft_counters PRIVATE -fno-sanitize=all)

schedlab_add_python_test(bench host NATIVE DEPENDS topology)
foreach(name command variants programs fast_path other_compilers linux)
  schedlab_add_python_test(bench ${name} DEPENDS schedlab-bench)
endforeach()
schedlab_add_python_test(bench counters DEPENDS schedlab-bench soft_counters
                         ENVIRONMENT SOFT_COUNTERS=$<TARGET_FILE:soft_counters>)
# The flush benchmarks spin on two CPUs.
set_tests_properties(bench.command bench.linux PROPERTIES PROCESSORS 2)

# These objects are never linked. They put the timed code under the warning flags and the linter.
set(bench ${PROJECT_SOURCE_DIR}/bench)
file(GLOB sources CONFIGURE_DEPENDS
     ${bench}/loops/*.c ${bench}/inlining/*.c ${bench}/inlining/paths/*.c)
find_path(boost_dir boost/intrusive/set.hpp NO_CACHE)
if(boost_dir)
  list(APPEND sources ${bench}/loops/timerqueue_intrusive.cc)
endif()
add_library(timed_machine OBJECT EXCLUDE_FROM_ALL)
schedlab_target_components(timed_machine env env/native env/rbtree model/cid model/timer model/tlb)
set_target_properties(timed_machine PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_library(timed_code OBJECT ${sources} ${bench}/harness/main.c ${bench}/harness/untimed.c)
target_include_directories(timed_code PRIVATE $<TARGET_PROPERTY:timed_machine,INCLUDE_DIRECTORIES>)
target_compile_options(timed_code PRIVATE $<TARGET_PROPERTY:timed_machine,COMPILE_OPTIONS>
                                          -Wno-missing-field-initializers)
target_compile_definitions(timed_code PRIVATE BENCH_ARM="new" THRASH_BRANCHES=64
  QUEUE_ADAPTOR="../queue/$<IF:$<COMPILE_LANGUAGE:CXX>,intrusive,linked>.h")
