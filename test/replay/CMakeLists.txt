# SPDX-License-Identifier: GPL-2.0-only
schedlab_add_test(replay_test
  SOURCES ablation_test.cc captures_test.cc slices_test.cc translate_test.cc withhold_test.cc
  LIBRARIES built_machines PkgConfig::ZSTD)
