# SPDX-License-Identifier: GPL-2.0-only
schedlab_add_test(trace_test
  SOURCES captures_test.cc dialects_test.cc ftrace_test.cc input_test.cc order_test.cc
    wrappers_test.cc
  LIBRARIES schedlab_trace PkgConfig::LZMA PkgConfig::ZLIB PkgConfig::ZSTD)

schedlab_add_test(record_test SOURCES record_test.cc LIBRARIES schedlab_record)
target_link_options(record_test PRIVATE LINKER:--wrap=tracefs_open,--wrap=mkdirat)
