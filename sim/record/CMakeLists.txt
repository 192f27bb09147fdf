# SPDX-License-Identifier: GPL-2.0-only
# It needs only libc, since `schedlab record --qemu` also builds it into a static guest program.
add_library(schedlab_record STATIC command.c recorder.c sources.c tracefs.c)
target_include_directories(schedlab_record PUBLIC .)
