# SPDX-License-Identifier: GPL-2.0-only
configure_file(launcher.in ${SCHEDLAB_BIN_DIR}/schedlab @ONLY
               FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                WORLD_READ WORLD_EXECUTE)

# Where an install has its copy of the sources, the build tree has the checkout's.
file(MAKE_DIRECTORY ${SCHEDLAB_DATA_DIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src ${SCHEDLAB_DATA_DIR}/src SYMBOLIC)
