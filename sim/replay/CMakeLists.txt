# SPDX-License-Identifier: GPL-2.0-only
set(replay_includes ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/sim/trace)

function(add_replay_machine variant)
  set(sources machine.c memory.c observe.c scheduler.c tasks.c timers.c verify.c)
  list(TRANSFORM sources PREPEND machine/)
  schedlab_add_module(schedlab_sim_${variant}
    SOURCES ${sources}
    COMPONENTS env env/sim env/rbtree ${ARGN} invariants/timer invariants/tlb)
  target_include_directories(schedlab_sim_${variant} PRIVATE ${replay_includes})
  target_compile_definitions(schedlab_sim_${variant} PRIVATE
    MACHINE_ENTRY=schedlab_${variant}_machine)
endfunction()

add_replay_machine(baseline model/linux-6.12/cid model/linux-6.12/timer model/linux-6.12/tlb invariants/cid-6.12)
add_replay_machine(new model/cid model/timer model/tlb invariants/cid invariants/clock)

add_library(schedlab_replay STATIC
  filter.c late_hrtick.c lookahead.c machines.c replay.c run_times.c table.c op_log.c translate_clock.c
  translate_flush.c translate_held.c translate_notes.c translate_tasks.c translate_timers.c
  translator.c)
target_include_directories(schedlab_replay PUBLIC . ${replay_includes})
target_link_libraries(schedlab_replay
  PUBLIC schedlab_trace
  PRIVATE schedlab_sim_baseline schedlab_sim_new)

foreach(trace mmap-storm pipe-counted-time pool-affinity)
  configure_file(traces/${trace}.txt.zst ${SCHEDLAB_DATA_DIR}/traces/${trace}.txt.zst COPYONLY)
endforeach()

add_subdirectory(workload)
