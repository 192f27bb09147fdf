# SPDX-License-Identifier: GPL-2.0-only
include(GNUInstallDirs)
set(public_headers ${PROJECT_SOURCE_DIR}/include)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(schedlab_timerqueue OBJECT)
schedlab_target_components(schedlab_timerqueue api/plain timer/queue env/rbtree)
target_include_directories(schedlab_timerqueue PRIVATE ${public_headers}
                           ${PROJECT_SOURCE_DIR}/src/env)

schedlab_add_module(schedlab SOURCES $<TARGET_OBJECTS:schedlab_timerqueue>
                    COMPONENTS api env env/sim cid timer env/rbtree tlb env/no-mmu)
target_include_directories(schedlab PUBLIC ${public_headers})
target_compile_definitions(schedlab PRIVATE SCHEDLAB_VERSION="${PROJECT_VERSION}")
target_link_options(schedlab PRIVATE LINKER:--version-script=${exports})
set_target_properties(schedlab PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

install(TARGETS schedlab)
install(DIRECTORY ${public_headers}/schedlab TYPE INCLUDE)
