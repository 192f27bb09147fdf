# SPDX-License-Identifier: GPL-2.0-only
# Whatever links with this supplies machines_execute().
add_library(schedlab_workload STATIC
  balance.c database.c fair.c hackbench.c munmap.c pools.c rtapp_run.c rtapp_steps.c task.c timer.c
  timer_storm.c tree.c workload.c world.c)
target_include_directories(schedlab_workload PUBLIC . ..)
target_link_libraries(schedlab_workload PUBLIC schedlab_rtapp)
