# SPDX-License-Identifier: GPL-2.0-only
add_executable(fake_record_engine fake_recorder.c ${PROJECT_SOURCE_DIR}/sim/engine/record_main.c)
target_link_libraries(fake_record_engine PRIVATE schedlab_message schedlab_record)

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
list(TRANSFORM suites REPLACE ".*/test_(.*)\\.py$" "\\1")
list(REMOVE_ITEM suites record)
foreach(suite ${suites})
  schedlab_add_python_test(cli ${suite} NATIVE DEPENDS replay_engine)
endforeach()
schedlab_add_python_test(cli record NATIVE DEPENDS record_engine fake_record_engine)
