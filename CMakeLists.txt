# SPDX-License-Identifier: GPL-2.0-only
cmake_minimum_required(VERSION 3.25)
project(schedlab VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "workbench for the hot paths around Linux's context switch")
include(CMakeDependentOption)
include(GNUInstallDirs)

option(SCHEDLAB_TOOLS "Build the schedlab command" ${PROJECT_IS_TOP_LEVEL})
option(SCHEDLAB_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SCHEDLAB_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(SCHEDLAB_WERROR "Treat warnings as errors" "$ENV{CI}"
                       PROJECT_IS_TOP_LEVEL OFF)
set(SCHEDLAB_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(SCHEDLAB_BENCH OR SCHEDLAB_TESTS)
  enable_language(CXX)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON) # so that -std is always given, for clang-tidy
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  # The kernel's level, so that the benchmarks measure what it would run.
  set(CMAKE_C_FLAGS_RELEASE "-O2 -g")
  set(CMAKE_CXX_FLAGS_RELEASE "-O2")
  find_program(CCACHE ccache)
  if(CCACHE)
    set(CMAKE_C_COMPILER_LAUNCHER ${CCACHE})
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  endif()
endif()

# As in Linux, a callback or a stub need not use its parameters.
add_compile_options(-Wall -Wextra -Wno-unused-parameter $<$<BOOL:${SCHEDLAB_WERROR}>:-Werror>
                    -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# In C a designated initialiser may leave fields out, and the C++ tests include those headers.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>)
add_compile_definitions(_GNU_SOURCE)
if(SCHEDLAB_SANITIZE)
  add_compile_options(-fsanitize=${SCHEDLAB_SANITIZE} -fno-sanitize-recover=all
                      $<$<COMPILE_LANGUAGE:C>:-O1>)
  add_link_options(-fsanitize=${SCHEDLAB_SANITIZE})
endif()

# The build tree has the layout of an installed one, so the command finds its parts in both.
set(SCHEDLAB_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(SCHEDLAB_LIBEXEC_DIR ${PROJECT_BINARY_DIR}/libexec/schedlab)
set(SCHEDLAB_DATA_DIR ${PROJECT_BINARY_DIR}/share/schedlab)

if(SCHEDLAB_TOOLS OR SCHEDLAB_TESTS)
  # Not python3 from PATH, which may be a slow shim that cannot see the system's modules.
  find_program(SCHEDLAB_PYTHON NAMES python3 HINTS /usr/bin NO_CMAKE_FIND_ROOT_PATH REQUIRED
               DOC "The Python, 3.11 or later, that runs the command")
endif()

include(src/Modules.cmake)

# Programs and libraries that the command runs.
function(schedlab_add_engines)
  set_target_properties(${ARGN} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SCHEDLAB_LIBEXEC_DIR}
    LIBRARY_OUTPUT_DIRECTORY ${SCHEDLAB_LIBEXEC_DIR} INSTALL_RPATH_USE_LINK_PATH ON
    BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${ARGN} DESTINATION libexec/schedlab)
endfunction()

add_subdirectory(src/api)
if(SCHEDLAB_TOOLS)
  find_package(PkgConfig REQUIRED)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME tools)
  foreach(engine record trace rtapp replay engine check)
    add_subdirectory(sim/${engine})
  endforeach()
  if(SCHEDLAB_BENCH)
    add_subdirectory(bench)
  endif()
  add_subdirectory(src/schedlab)
endif()
if(SCHEDLAB_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
