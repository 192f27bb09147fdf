# SPDX-License-Identifier: GPL-2.0-only
if(SCHEDLAB_SANITIZE OR NOT TARGET schedlab-bench)
  return()
endif()

cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_dir)
set(environment BUILD=${PROJECT_BINARY_DIR} CMAKE_DIR=${cmake_dir} VERSION=${PROJECT_VERSION}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/src)
foreach(name arm completion deb installed library)
  add_test(NAME package.${name} COMMAND ${SCHEDLAB_PYTHON} -B -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(package.${name} PROPERTIES
    ENVIRONMENT "${environment}" LABELS "quick;scripts" TIMEOUT 900
    SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()

# Each writes the man page into the build tree.
set_tests_properties(package.deb package.installed PROPERTIES RESOURCE_LOCK man-page)
