# SPDX-License-Identifier: GPL-2.0-only
#
# What every arm gets: a kernel's restraint, more code layouts, and a recipe from which
# `bench --patch` builds it again. An arm is a module that schedlab-bench depends on.

# Kernel code has no vector registers.
set(arm_flags "-fno-tree-vectorize -fno-tree-slp-vectorize")

# Functions are aligned to 16 bytes. This step takes them to every such place in two cache lines,
# and across a page.
set(nr_layouts 8)
set(layout_step 528)

function(add_layouts arm)
  get_property(libraries TARGET ${arm} PROPERTY LINK_LIBRARIES)
  math(EXPR last "${nr_layouts} - 1")
  foreach(layout RANGE 1 ${last})
    if(NOT TARGET padding.${layout})
      add_library(padding.${layout} OBJECT loops/padding.c)
      target_compile_definitions(padding.${layout} PRIVATE PADDING=${layout}*${layout_step})
    endif()
    add_library(${arm}.${layout} MODULE
      $<TARGET_OBJECTS:padding.${layout}> $<TARGET_OBJECTS:${arm}>)
    target_link_libraries(${arm}.${layout} PRIVATE ${libraries})
    set_target_properties(${arm}.${layout} PROPERTIES
      PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${SCHEDLAB_LIBEXEC_DIR})
    add_dependencies(schedlab-bench ${arm}.${layout})
  endforeach()
endfunction()

function(library_files arm result)
  get_property(libraries TARGET ${arm} PROPERTY LINK_LIBRARIES)
  set(files "")
  foreach(library ${libraries})
    if(library MATCHES "^PkgConfig::")
      list(APPEND files $<TARGET_PROPERTY:${library},INTERFACE_LINK_LIBRARIES>)
    elseif(TARGET ${library})
      list(APPEND files $<TARGET_FILE:${library}>)
    endif()
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# A line for each list: its name, a space, and its items between semicolons.
function(add_recipe arm)
  library_files(${arm} libraries)
  file(GENERATE OUTPUT ${SCHEDLAB_LIBEXEC_DIR}/${arm}.recipe CONTENT "format_version 1
project ${PROJECT_SOURCE_DIR}
build ${PROJECT_BINARY_DIR}
compiler ${CMAKE_C_COMPILER}
flags ${flags}
options $<TARGET_PROPERTY:${arm},COMPILE_OPTIONS>
definitions $<TARGET_PROPERTY:${arm},COMPILE_DEFINITIONS>
components $<TARGET_PROPERTY:${arm},SCHEDLAB_COMPONENTS>
includes $<TARGET_PROPERTY:${arm},INCLUDE_DIRECTORIES>
folder $<TARGET_PROPERTY:${arm},SOURCE_DIR>
sources $<TARGET_PROPERTY:${arm},SOURCES>
libraries ${libraries}
layouts ${nr_layouts};${layout_step}
" CONDITION $<COMPILE_LANGUAGE:C>)
endfunction()

function(finish_arms)
  separate_arguments(options UNIX_COMMAND "${arm_flags}")
  get_target_property(arms schedlab-bench MANUALLY_ADDED_DEPENDENCIES)
  list(FILTER arms INCLUDE REGEX "^bench-")
  foreach(arm ${arms})
    target_compile_options(${arm} PRIVATE ${options})
    add_layouts(${arm})
    add_recipe(${arm})
  endforeach()
  schedlab_add_script(bench-variants variants/bench-variants)
endfunction()
