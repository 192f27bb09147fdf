# SPDX-License-Identifier: GPL-2.0-only
#
# `schedlab check` builds the checker itself, from the sources as they are at that moment.

if(NOT SCHEDLAB_TESTS)
  return()
endif()

# These objects are never linked. They put the checker under the warning flags and the linter.
file(GLOB explorer_sources CONFIGURE_DEPENDS explorer/*.c layer/*.c)
add_library(check_explorer OBJECT ${explorer_sources})
target_include_directories(check_explorer PRIVATE layer ${PROJECT_SOURCE_DIR}/src/env)

file(GLOB subsystems CONFIGURE_DEPENDS scenarios/*/uses.txt)
foreach(uses ${subsystems})
  cmake_path(GET uses PARENT_PATH dir)
  cmake_path(GET dir FILENAME name)
  file(STRINGS ${uses} components)
  file(GLOB sources CONFIGURE_DEPENDS scenarios/*.c scenarios/own/*.c ${dir}/*.c
    ${dir}/own/*.c ${dir}/own/rules/*.c)
  add_library(check_${name} OBJECT ${sources})
  target_include_directories(check_${name} PRIVATE layer scenarios ${dir} ${dir}/own)
  # A budget that is left out means no limit.
  target_compile_options(check_${name} PRIVATE -Wno-missing-field-initializers)
  schedlab_target_components(check_${name} env ${components})
endforeach()

# The scenarios' side of a Linux tree's adapters.
foreach(name timer tlb)
  set(dir scenarios/${name})
  file(GLOB sources CONFIGURE_DEPENDS ${dir}/tree/*.c)
  add_library(check_${name}_tree OBJECT ${sources})
  target_include_directories(check_${name}_tree PRIVATE layer scenarios ${dir} ${dir}/tree
    ${PROJECT_SOURCE_DIR}/src/env ${PROJECT_SOURCE_DIR}/src/model/mm
    ${PROJECT_SOURCE_DIR}/src/model/mmu)
  target_compile_options(check_${name}_tree PRIVATE -Wno-missing-field-initializers)
endforeach()
