# SPDX-License-Identifier: GPL-2.0-only
# These build the checker as `schedlab check` does, through its cache.
set(path ${PROJECT_SOURCE_DIR}/src)
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  cmake_path(GET file STEM module)
  string(REPLACE test_ check. name ${module})
  add_test(NAME ${name} COMMAND ${SCHEDLAB_PYTHON} -B -m unittest -v ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT PYTHONPATH=${path}:${PROJECT_SOURCE_DIR}/bench/checker LABELS "quick;scripts" TIMEOUT 900
    SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()

# Never linked. It puts the tiny scenarios under the warning flags and the linter.
file(GLOB tiny CONFIGURE_DEPENDS tiny/*.c)
add_library(check_tiny OBJECT ${tiny})
target_include_directories(check_tiny PRIVATE
  ${PROJECT_SOURCE_DIR}/sim/check/layer ${PROJECT_SOURCE_DIR}/sim/check/scenarios)
schedlab_target_components(check_tiny env env/no-cid env/no-timer env/no-tlb)
