# SPDX-License-Identifier: GPL-2.0-only
if(NOT TARGET schedlab_cli)
  return()
endif()

schedlab_add_test(report_test SOURCES report_test.cc LIBRARIES schedlab_report)

function(add_cli_test suite program)
  add_test(NAME cli.${suite}
    COMMAND ${SCHEDLAB_PYTHON} -B -m unittest -v test_${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli.${suite} PROPERTIES
    ENVIRONMENT "SCHEDLAB=$<TARGET_FILE:${program}>" LABELS quick TIMEOUT 600)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
list(TRANSFORM suites REPLACE ".*/test_(.*)\\.py$" "\\1")
list(REMOVE_ITEM suites violation)
foreach(suite ${suites})
  add_cli_test(${suite} schedlab_cli)
endforeach()

add_executable(schedlab_broken broken_workload.c)
target_link_libraries(schedlab_broken PRIVATE schedlab_commands)
add_cli_test(violation schedlab_broken)

# These skip as a whole, before any test has run.
set_tests_properties(cli.browser cli.captures cli.public PROPERTIES
  SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
