# SPDX-License-Identifier: GPL-2.0-only
schedlab_add_test(api_test SOURCES api_test.cc upstream_cid_test.cc LIBRARIES schedlab)
target_compile_definitions(api_test PRIVATE PROJECT_VERSION="${PROJECT_VERSION}")

# The manual's example is built from the manual, and must print what that says.
set(manual ${PROJECT_SOURCE_DIR}/docs/library.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
foreach(language c text)
  string(REGEX MATCH "```${language}\n([^`]*)```" block "${text}")
  file(GENERATE OUTPUT example.${language} CONTENT "${CMAKE_MATCH_1}")
endforeach()
add_executable(library_example ${CMAKE_CURRENT_BINARY_DIR}/example.c)
target_link_libraries(library_example PRIVATE schedlab)

list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
schedlab_add_python_test(api_test packaging NATIVE DEPENDS library_example ENVIRONMENT
  EMULATOR=${emulator} LIBRARY=$<TARGET_FILE:schedlab> EXAMPLE=$<TARGET_FILE:library_example>
  EXAMPLE_OUTPUT=${CMAKE_CURRENT_BINARY_DIR}/example.text SANITIZE=${SCHEDLAB_SANITIZE}
  CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} NM=${CMAKE_NM} READELF=${CMAKE_READELF})
