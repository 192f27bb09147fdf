# SPDX-License-Identifier: GPL-2.0-only
set(replay_includes ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/sim/trace)

# The machines that plain `sim` loads come from the builder that `sim --patch` uses.
function(build_replay_machines)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
  if(SCHEDLAB_WERROR)
    list(APPEND flags -Wall -Wextra -Wno-unused-parameter -Werror)
  endif()
  if(SCHEDLAB_SANITIZE)
    list(APPEND flags -fsanitize=${SCHEDLAB_SANITIZE} -fno-sanitize-recover=all -O1)
  endif()
  set(modules ${SCHEDLAB_LIBEXEC_DIR}/machine-baseline.so ${SCHEDLAB_LIBEXEC_DIR}/machine-new.so)
  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/machines.d)
  set(package ${PROJECT_SOURCE_DIR}/src/schedlab)
  add_custom_command(OUTPUT ${modules}
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/src
            SCHEDLAB_PREFIX=${PROJECT_BINARY_DIR} XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache
            ${SCHEDLAB_PYTHON} -B -m schedlab.sim.modules ${depfile} ${CMAKE_C_COMPILER} ${flags}
    DEPENDS ${package}/sim/modules.py ${package}/building.py ${package}/sources.py
    DEPFILE ${depfile}
    COMMENT "Building the simulator's machines"
    VERBATIM)
  add_custom_target(replay_machines ALL DEPENDS ${modules})
  install(FILES ${modules} DESTINATION libexec/schedlab)
endfunction()

# Never built. It puts a machine's sources into compile_commands.json, for clang-tidy and editors.
function(list_replay_machine variant)
  file(GLOB driver CONFIGURE_DEPENDS machine/*.c)
  file(STRINGS machine/${variant}.txt components)
  add_library(replay_${variant}_sources OBJECT EXCLUDE_FROM_ALL ${driver})
  schedlab_target_components(replay_${variant}_sources ${components})
  target_include_directories(replay_${variant}_sources PRIVATE ${replay_includes})
endfunction()

build_replay_machines()
list_replay_machine(baseline)
list_replay_machine(new)

add_library(schedlab_replay STATIC
  eevdf.c filter.c gaps.c late_hrtick.c lookahead.c machines.c replay.c run_times.c table.c op_log.c
  translate_clock.c translate_flush.c translate_held.c translate_notes.c translate_slices.c
  translate_tasks.c translate_timers.c translator.c withhold.c)
target_include_directories(schedlab_replay PUBLIC . ${replay_includes})
target_link_libraries(schedlab_replay PUBLIC schedlab_trace PRIVATE ${CMAKE_DL_LIBS})

add_subdirectory(workload)
