# SPDX-License-Identifier: GPL-2.0-only
include(CMakePackageConfigHelpers)
set(public_headers ${PROJECT_SOURCE_DIR}/include)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(schedlab_timerqueue OBJECT)
schedlab_target_components(schedlab_timerqueue api/plain timer env/rbtree)
target_include_directories(schedlab_timerqueue PRIVATE ${public_headers}
                           ${PROJECT_SOURCE_DIR}/src/env)

add_library(schedlab SHARED $<TARGET_OBJECTS:schedlab_timerqueue>)
schedlab_target_components(schedlab api env env/sim model/cid model/timer env/rbtree model/tlb)
# What links with it must not see its kernel headers.
set_target_properties(schedlab PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ""
                                          INTERFACE_COMPILE_OPTIONS "")
target_include_directories(schedlab PUBLIC $<BUILD_INTERFACE:${public_headers}>)
target_compile_definitions(schedlab PRIVATE SCHEDLAB_VERSION="${PROJECT_VERSION}")
target_link_options(schedlab PRIVATE LINKER:--version-script=${exports})
set_target_properties(schedlab PROPERTIES
  # It goes up when a program must be compiled again, as after a struct has grown.
  SOVERSION 1
  LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_library(schedlab::schedlab ALIAS schedlab)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
install(TARGETS schedlab EXPORT schedlab INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${public_headers}/schedlab TYPE INCLUDE)

# The library has no dependency to find, so its exported target is all of the CMake package.
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/schedlab)
write_basic_package_version_file(schedlabConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT schedlab NAMESPACE schedlab:: FILE schedlabConfig.cmake DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/schedlabConfigVersion.cmake DESTINATION ${package})

# Its paths are relative, so that the prefix can be chosen at install time, or moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE headers_from_library)
configure_file(schedlab.pc.in schedlab.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/schedlab.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
