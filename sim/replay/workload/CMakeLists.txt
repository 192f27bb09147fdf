# SPDX-License-Identifier: GPL-2.0-only
# Whatever links with this supplies machines_execute().
add_library(schedlab_workload STATIC
  balance.c database.c fair.c hackbench.c munmap.c pools.c task.c timer.c timer_storm.c workload.c
  world.c)
target_include_directories(schedlab_workload PUBLIC . ..)
