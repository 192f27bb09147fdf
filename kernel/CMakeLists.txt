# SPDX-License-Identifier: GPL-2.0-only
# A link, since the script finds the patches and src/ from its own real path.
file(MAKE_DIRECTORY ${SCHEDLAB_LIBEXEC_DIR})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/schedlab-kernel ${SCHEDLAB_LIBEXEC_DIR}/schedlab-kernel
     SYMBOLIC)
