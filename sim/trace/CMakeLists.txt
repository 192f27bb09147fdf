# SPDX-License-Identifier: GPL-2.0-only
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)
pkg_check_modules(LZMA REQUIRED IMPORTED_TARGET GLOBAL liblzma)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(TRACECMD REQUIRED IMPORTED_TARGET libtracecmd libtraceevent)

add_library(schedlab_trace STATIC
  byte_source.c converter.c dat_printer.c decompress.c foreign_format.c ftrace_context.c
  ftrace_fields.c ftrace_headers.c ftrace_text.c json_escape.c kernel_log.c line_reader.c
  line_sorter.c perf_data.c perf_text.c scan.c spool.c systrace.c tally.c task_state.c trace_dat.c
  trace_fail.c trace_json.c trace_reader.c unwrap.c)
target_include_directories(schedlab_trace PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(schedlab_trace PRIVATE
  PkgConfig::LZMA PkgConfig::TRACECMD PkgConfig::ZLIB PkgConfig::ZSTD)
