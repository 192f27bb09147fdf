# SPDX-License-Identifier: GPL-2.0-only
add_library(schedlab_timeline STATIC charts.c perfetto.c sketch.c timeline.c)
target_include_directories(schedlab_timeline PUBLIC .)
target_link_libraries(schedlab_timeline PUBLIC schedlab_replay schedlab_report)
