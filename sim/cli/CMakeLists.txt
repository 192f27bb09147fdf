# SPDX-License-Identifier: GPL-2.0-only
add_library(schedlab_commands OBJECT
  cmd_record.c cmd_sim.c cmd_tour.c external.c layout.c main.c simulation.c simulation_json.c
  simulation_table.c)
target_compile_definitions(schedlab_commands PRIVATE SCHEDLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(schedlab_commands PUBLIC schedlab_record)
target_link_libraries(schedlab_commands PUBLIC schedlab_workload schedlab_replay schedlab_report)

add_executable(schedlab_cli)
target_link_libraries(schedlab_cli PRIVATE schedlab_commands)
set_target_properties(schedlab_cli PROPERTIES
  OUTPUT_NAME schedlab
  RUNTIME_OUTPUT_DIRECTORY ${SCHEDLAB_BIN_DIR})
