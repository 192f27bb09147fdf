# SPDX-License-Identifier: GPL-2.0-only
file(MAKE_DIRECTORY ${SCHEDLAB_LIBEXEC_DIR})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/schedlab-bench-replay
     ${SCHEDLAB_LIBEXEC_DIR}/schedlab-bench-replay SYMBOLIC)
