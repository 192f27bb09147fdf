# SPDX-License-Identifier: GPL-2.0-only
schedlab_add_test(workload_test SOURCES workload_test.cc LIBRARIES schedlab_workload)

# The generator once more, with a call in each basic block, so that its work can be counted.
get_target_property(sources schedlab_workload SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/sim/replay/workload/)
add_library(counted_workload STATIC ${sources})
target_compile_options(counted_workload PRIVATE -fsanitize-coverage=trace-pc)
target_include_directories(counted_workload PUBLIC
  $<TARGET_PROPERTY:schedlab_workload,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(counted_workload PUBLIC schedlab_rtapp)
schedlab_add_test(workload_scaling_test SOURCES scaling_test.cc LIBRARIES counted_workload)
