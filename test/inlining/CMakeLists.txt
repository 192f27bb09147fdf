# SPDX-License-Identifier: GPL-2.0-only
set(path ${PROJECT_SOURCE_DIR}/src)
foreach(name analysis command disassembly)
  add_test(NAME inlining.${name} COMMAND ${SCHEDLAB_PYTHON} -B -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(inlining.${name} PROPERTIES
    ENVIRONMENT PYTHONPATH=${path} LABELS "quick;scripts" TIMEOUT 600
    SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
