# SPDX-License-Identifier: GPL-2.0-only
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

add_library(schedlab_trace STATIC
  byte_source.c foreign_format.c ftrace_context.c ftrace_fields.c ftrace_text.c line_reader.c
  scan.c tally.c trace_fail.c trace_reader.c)
target_include_directories(schedlab_trace PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(schedlab_trace PRIVATE PkgConfig::ZLIB PkgConfig::ZSTD)
