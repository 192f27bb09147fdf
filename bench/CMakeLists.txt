# SPDX-License-Identifier: GPL-2.0-only
#
# The parts of `schedlab bench` and `schedlab inlining` that need libraries. The commands compile
# the timed code themselves, with the compiler that they are given.
find_package(benchmark REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)

add_library(schedlab-bench SHARED harness/counters.c harness/harness.cc harness/sample.c)
target_link_libraries(schedlab-bench PRIVATE benchmark::benchmark Threads::Threads)
# The programs that link with it have no sanitizer's run-time library.
target_compile_options(schedlab-bench PRIVATE -fno-sanitize=all)
target_link_options(schedlab-bench PRIVATE -fno-sanitize=all)
set_target_properties(schedlab-bench PROPERTIES CXX_VISIBILITY_PRESET hidden)

add_executable(topology harness/topology.c)
target_link_libraries(topology PRIVATE PkgConfig::HWLOC)

add_executable(bench-capture queue/capture.c)
target_link_libraries(bench-capture PRIVATE schedlab_trace)

schedlab_add_engines(schedlab-bench topology bench-capture)
add_dependencies(schedlab-bench topology bench-capture)
