# SPDX-License-Identifier: GPL-2.0-only
schedlab_add_test(replay_test
  SOURCES captures_test.cc translate_test.cc
  LIBRARIES built_machines PkgConfig::ZSTD)
target_compile_definitions(replay_test PRIVATE SCHEDLAB_DATA_DIR="${SCHEDLAB_DATA_DIR}")
