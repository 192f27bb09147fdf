# SPDX-License-Identifier: GPL-2.0-only
#
# A component is a folder of src/: all its .c files, itself as an include path, and the components
# that its uses.txt lists. A machine is env, a layer (env/sim or env/native), and for each of cid,
# timer and tlb one of model/NAME, model/linux-6.12/NAME, or nothing. Timers also need a red-black
# core: env/rbtree, or Linux's own. env/absent has the headers of whatever is left out.
#
# This serves the library and the tests. The commands' modules come from schedlab/building.py.

function(schedlab_target_components target)
  set(pending ${ARGN})
  set(done "")
  while(pending)
    list(POP_FRONT pending component)
    if(component IN_LIST done)
      continue()
    endif()
    list(APPEND done ${component})

    set(dir ${PROJECT_SOURCE_DIR}/src/${component})
    file(GLOB sources CONFIGURE_DEPENDS ${dir}/*.c)
    target_sources(${target} PRIVATE ${sources})
    target_include_directories(${target} PUBLIC ${dir})
    if(EXISTS ${dir}/uses.txt)
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${dir}/uses.txt)
      file(STRINGS ${dir}/uses.txt uses)
      list(APPEND pending ${uses})
    endif()
  endwhile()

  # Kernel code is written for these.
  target_compile_options(${target} PUBLIC -fno-strict-aliasing -fno-strict-overflow
                         "SHELL:-idirafter \"${PROJECT_SOURCE_DIR}/src/env/absent\""
                         "SHELL:-include \"${PROJECT_SOURCE_DIR}/src/env/linux/kconfig.h\"")
endfunction()

# A machine for a program that reaches inside it, such as a unit test.
function(schedlab_add_machine target)
  cmake_parse_arguments(arg "" "" "SOURCES;COMPONENTS" ${ARGN})
  add_library(${target} STATIC ${arg_SOURCES})
  schedlab_target_components(${target} ${arg_COMPONENTS})
endfunction()
