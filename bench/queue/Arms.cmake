# SPDX-License-Identifier: GPL-2.0-only
# The timer queue's arms. A peer whose source is missing is left out, and arms.h says so.
set(queue_dir ${CMAKE_CURRENT_LIST_DIR})
set(SCHEDLAB_LINUX_TARBALL /usr/src/linux-source-6.12.tar.xz CACHE FILEPATH
    "Debian's Linux 6.12 source, for the timer queue's benchmarks")

# As globs, so that a package that is installed later is noticed.
file(GLOB linux_tarball CONFIGURE_DEPENDS ${SCHEDLAB_LINUX_TARBALL})
file(GLOB boost_header CONFIGURE_DEPENDS /usr/include/boost/intrusive/set.hpp)
find_path(boost_dir boost/intrusive/set.hpp NO_CACHE)

# One library for all arms, and never unloaded, so that the capture is read once.
if(NOT TARGET schedlab_trace)
  add_subdirectory(${PROJECT_SOURCE_DIR}/sim/trace trace)
endif()
add_library(bench-capture SHARED ${queue_dir}/capture.c)
target_link_libraries(bench-capture PRIVATE schedlab_trace)
target_link_options(bench-capture PRIVATE LINKER:-z,nodelete)
set_target_properties(bench-capture PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${SCHEDLAB_LIBEXEC_DIR})
set(capture traces/pipe-counted-time.txt.zst)
configure_file(${PROJECT_SOURCE_DIR}/sim/replay/${capture} ${SCHEDLAB_DATA_DIR}/${capture} COPYONLY)

# Linux's files are unpacked once, and compiled as they are. They go with the data, since an
# installed `bench --patch` compiles them again.
if(linux_tarball)
  set(linux_files lib/rbtree.c lib/timerqueue.c)
  foreach(header rbtree rbtree_augmented rbtree_types timerqueue timerqueue_types)
    list(APPEND linux_files include/linux/${header}.h)
  endforeach()
  list(TRANSFORM linux_files PREPEND linux-source-6.12/)
  list(TRANSFORM linux_files PREPEND ${SCHEDLAB_DATA_DIR}/ OUTPUT_VARIABLE unpacked)
  add_custom_command(OUTPUT ${unpacked} DEPENDS ${linux_tarball} VERBATIM
    WORKING_DIRECTORY ${SCHEDLAB_DATA_DIR}
    COMMAND ${CMAKE_COMMAND} -E tar xf ${linux_tarball} --touch ${linux_files}
    COMMENT "Unpacking Linux's timer queue")
  add_custom_target(bench-linux-files DEPENDS ${unpacked})
  set(linux_dir ${SCHEDLAB_DATA_DIR}/linux-source-6.12)
endif()

# TREE adds a red-black core, which is Linux's if there is one.
function(add_queue_arm name loops adaptor)
  cmake_parse_arguments(arg "TREE" "" "SOURCES;COMPONENTS" ${ARGN})
  if(arg_TREE AND NOT linux_tarball)
    list(APPEND arg_COMPONENTS env/rbtree)
  endif()
  add_arm(${name} ${loops} ${arg_COMPONENTS})

  set(target bench-${name})
  target_sources(${target} PRIVATE ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE bench-capture)
  target_compile_definitions(${target} PRIVATE QUEUE_ADAPTOR="../queue/${adaptor}.h")
  if(arg_TREE AND linux_tarball)
    add_dependencies(${target} bench-linux-files)
    target_sources(${target} PRIVATE ${linux_dir}/lib/rbtree.c)
    target_include_directories(${target} PRIVATE ${linux_dir}/include ${queue_dir}/shim)
  endif()
endfunction()

add_queue_arm(queue queue linked TREE COMPONENTS timer)
add_queue_arm(queue-upstream queue upstream TREE SOURCES ${queue_dir}/upstream.c)
add_queue_arm(queue-heap queue heap)

if(linux_tarball)
  add_queue_arm(queue-linux queue plain TREE SOURCES ${linux_dir}/lib/timerqueue.c)
  set_property(SOURCE catalog.c APPEND PROPERTY COMPILE_DEFINITIONS QUEUE_HAS_LINUX)
else()
  add_queue_arm(queue-model queue plain TREE COMPONENTS model/linux-6.12/queue)
endif()

if(boost_dir)
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
  add_queue_arm(queue-boost queue_intrusive intrusive)
  target_include_directories(bench-queue-boost SYSTEM PRIVATE ${boost_dir})
  set_property(SOURCE catalog.c APPEND PROPERTY COMPILE_DEFINITIONS QUEUE_HAS_BOOST)
endif()
