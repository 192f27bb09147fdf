# SPDX-License-Identifier: GPL-2.0-only
pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET GLOBAL json-c)

add_library(schedlab_report STATIC report.c report_file.c report_json.c report_table.c report_text.c)
target_include_directories(schedlab_report PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(schedlab_report PUBLIC PkgConfig::JSONC)
