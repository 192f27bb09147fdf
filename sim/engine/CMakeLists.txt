# SPDX-License-Identifier: GPL-2.0-only
pkg_check_modules(JSON_C REQUIRED IMPORTED_TARGET json-c)

add_library(schedlab_message STATIC message.c)
target_link_libraries(schedlab_message PUBLIC PkgConfig::JSON_C)

add_executable(replay_engine
  replay_main.c result.c sketch.c sketch_json.c span_log.c timeline.c watchdog.c)
target_link_libraries(replay_engine PRIVATE schedlab_message schedlab_workload schedlab_replay)
add_dependencies(replay_engine replay_machines)

add_executable(record_engine record_main.c)
target_link_libraries(record_engine PRIVATE schedlab_message schedlab_record)

set_target_properties(replay_engine PROPERTIES OUTPUT_NAME replay)
set_target_properties(record_engine PROPERTIES OUTPUT_NAME record)
schedlab_add_engines(replay_engine record_engine)
