# SPDX-License-Identifier: GPL-2.0-only
add_library(schedlab_commands OBJECT
  cmd_record.c cmd_sim.c cmd_tour.c external.c figures.c filter_options.c layout.c main.c page.c
  pictures.c simulation.c simulation_json.c simulation_rtapp.c simulation_table.c sweep.c)
target_compile_definitions(schedlab_commands PRIVATE SCHEDLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(schedlab_commands PUBLIC schedlab_record)
target_link_libraries(schedlab_commands PUBLIC schedlab_workload schedlab_timeline)

# The page's style sheet, as the bytes of an array.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css)
file(READ page.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," style ${style})
file(CONFIGURE OUTPUT page.css.inc CONTENT ${style})
target_include_directories(schedlab_commands PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(schedlab_cli)
target_link_libraries(schedlab_cli PRIVATE schedlab_commands)
set_target_properties(schedlab_cli PROPERTIES
  OUTPUT_NAME schedlab-c
  RUNTIME_OUTPUT_DIRECTORY ${SCHEDLAB_BIN_DIR})
