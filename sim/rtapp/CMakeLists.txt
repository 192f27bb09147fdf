# SPDX-License-Identifier: GPL-2.0-only
add_library(schedlab_rtapp STATIC loose_json.c rtapp_events.c rtapp_reader.c rtapp_tasks.c)
target_include_directories(schedlab_rtapp PUBLIC .)
target_link_libraries(schedlab_rtapp PUBLIC schedlab_trace)
