# SPDX-License-Identifier: GPL-2.0-only
if(SCHEDLAB_SANITIZE OR NOT SCHEDLAB_BENCH)
  return()
endif()

cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_dir)
foreach(name arm completion deb installed library)
  schedlab_add_python_test(package ${name} DEPENDS all
                           ENVIRONMENT CMAKE_DIR=${cmake_dir} VERSION=${PROJECT_VERSION})
endforeach()

# Each writes the man page into the build tree.
set_tests_properties(package.deb package.installed PROPERTIES RESOURCE_LOCK man-page)
