# SPDX-License-Identifier: GPL-2.0-only
# CPack runs this on the staged files, whose directories have the umask of whoever packages them.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
