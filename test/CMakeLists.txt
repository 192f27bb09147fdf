# SPDX-License-Identifier: GPL-2.0-only
include(GoogleTest)

# Nothing here is timed, and optimising GoogleTest's macros takes most of a build.
set(CMAKE_CXX_FLAGS_RELEASE "-O0")
set(CMAKE_CXX_FLAGS_DEBUG "-O0 -g1")

if(CMAKE_CROSSCOMPILING)
  set(SCHEDLAB_GOOGLETEST /usr/src/googletest CACHE PATH "GoogleTest's source, for a cross build")
  set(BUILD_GMOCK OFF)
  set(INSTALL_GTEST OFF)
  add_subdirectory(${SCHEDLAB_GOOGLETEST} googletest EXCLUDE_FROM_ALL SYSTEM)
else()
  find_package(GTest REQUIRED)
endif()

set(SCHEDLAB_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared)

# `./run test PATTERN` builds only what this list gives for the tests that match, or everything if
# one of them is not listed. A line has a test's name, its targets, and for a GoogleTest program
# its sources, in which the names of its tests can be read before it is built.
set(needs_list ${PROJECT_BINARY_DIR}/test-needs.txt)
file(WRITE ${needs_list} "")
function(schedlab_test_needs name)
  cmake_parse_arguments(arg "" "" "TARGETS;SOURCES" ${ARGN})
  list(JOIN arg_TARGETS " " targets)
  list(TRANSFORM arg_SOURCES PREPEND "\t${CMAKE_CURRENT_SOURCE_DIR}/")
  string(CONCAT line "${name}\t${targets}" ${arg_SOURCES})
  file(APPEND ${needs_list} "${line}\n")
endfunction()

function(schedlab_add_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/test/support)
  target_compile_definitions(${name} PRIVATE
    SCHEDLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SCHEDLAB_SHARED_DIR="${SCHEDLAB_SHARED_DIR}")
  gtest_discover_tests(${name} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS quick TIMEOUT 600)
  schedlab_test_needs(${name} TARGETS ${name} SOURCES ${arg_SOURCES})
endfunction()

# The unittest module test_NAME.py of this folder, as the test SUITE.NAME. It runs no code of this
# build unless it is NATIVE. A skip of any of its tests makes it a skip, unless another one fails.
function(schedlab_add_python_test suite name)
  cmake_parse_arguments(arg "NATIVE" "" "ENVIRONMENT;DEPENDS" ${ARGN})
  add_test(NAME ${suite}.${name}
           COMMAND ${SCHEDLAB_PYTHON} -B ${PROJECT_SOURCE_DIR}/test/support/run_tests.py test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment SCHEDLAB_PREFIX=${PROJECT_BINARY_DIR} ${arg_ENVIRONMENT})
  set(labels quick)
  if(NOT arg_NATIVE)
    list(APPEND labels scripts)
  endif()
  set_tests_properties(${suite}.${name} PROPERTIES
    ENVIRONMENT "${environment}" LABELS "${labels}" TIMEOUT 900 SKIP_RETURN_CODE 77)
  schedlab_test_needs(${suite}.${name} TARGETS ${arg_DEPENDS})
endfunction()

# For a test that replays.
if(SCHEDLAB_TOOLS)
  add_library(built_machines OBJECT support/built_machines.c)
  target_compile_definitions(built_machines PRIVATE SCHEDLAB_LIBEXEC_DIR="${SCHEDLAB_LIBEXEC_DIR}")
  target_link_libraries(built_machines PUBLIC schedlab_replay)
  add_dependencies(built_machines replay_machines)
endif()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
if(NOT SCHEDLAB_TOOLS)
  # The library and the code inside it.
  list(FILTER suites INCLUDE REGEX "/(api|cid|clock|env|queue|timer|tlb)/CMakeLists.txt$")
endif()
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH dir)
  add_subdirectory(${dir})
endforeach()
