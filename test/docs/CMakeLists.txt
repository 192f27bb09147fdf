# SPDX-License-Identifier: GPL-2.0-only
if(NOT TARGET schedlab-bench)
  return()
endif()

add_test(NAME docs.commands COMMAND ${SCHEDLAB_PYTHON} -B -m unittest -v test_commands
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set(environment BUILD=${PROJECT_BINARY_DIR} CTEST=${CMAKE_CTEST_COMMAND}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/sim/package)
set_tests_properties(docs.commands PROPERTIES
  ENVIRONMENT "${environment}" LABELS "quick;scripts" TIMEOUT 900)
