# SPDX-License-Identifier: GPL-2.0-only
# These build the checker as `schedlab check` does, through its cache.
set(path ${PROJECT_SOURCE_DIR}/sim/check:${PROJECT_SOURCE_DIR}/kernel)
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  cmake_path(GET file STEM module)
  string(REPLACE test_ check. name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT PYTHONPATH=${path}:${PROJECT_SOURCE_DIR}/bench/checker LABELS quick TIMEOUT 900
    SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
