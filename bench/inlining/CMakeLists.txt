# SPDX-License-Identifier: GPL-2.0-only
#
# `schedlab inlining` compiles harness/ and paths/ itself, with the compilers that it compares.

if(NOT SCHEDLAB_TESTS)
  return()
endif()

# These objects are never linked. They put the sources under the warning flags and the linter.
file(GLOB sources CONFIGURE_DEPENDS harness/*.c paths/*.c)
add_library(inlining_machine OBJECT EXCLUDE_FROM_ALL)
schedlab_target_components(inlining_machine env env/native model/cid model/timer env/rbtree)
set_target_properties(inlining_machine PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_library(inlining_sources OBJECT ${sources})
target_include_directories(inlining_sources PRIVATE
  harness $<TARGET_PROPERTY:inlining_machine,INCLUDE_DIRECTORIES>)
