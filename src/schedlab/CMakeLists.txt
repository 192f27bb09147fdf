# SPDX-License-Identifier: GPL-2.0-only
#
# The command finds its parts from its own path, so bin, libexec and share are fixed below the
# prefix. Where an install has copies of the sources, the build tree has a link to the checkout's.

set(data share/schedlab)
set(installed_data "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${data}")

configure_file(launcher.in ${SCHEDLAB_BIN_DIR}/schedlab @ONLY
               FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                WORLD_READ WORLD_EXECUTE)
install(PROGRAMS ${SCHEDLAB_BIN_DIR}/schedlab DESTINATION bin)

file(MAKE_DIRECTORY ${SCHEDLAB_DATA_DIR}/frozen)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src ${SCHEDLAB_DATA_DIR}/src SYMBOLIC)
file(GLOB traces ${PROJECT_SOURCE_DIR}/sim/replay/traces/*)
file(COPY ${traces} DESTINATION ${SCHEDLAB_DATA_DIR}/traces)
install(DIRECTORY ${SCHEDLAB_DATA_DIR}/frozen ${SCHEDLAB_DATA_DIR}/traces DESTINATION ${data})

# A source that an earlier install left would be compiled with the rest, so each folder goes first.
install(CODE "if(EXISTS \"${installed_data}/CMakeLists.txt\")
  message(FATAL_ERROR \"${installed_data} is a checkout. Choose another prefix.\")\nendif()")
foreach(folder src sim kernel bench)
  install(CODE "file(REMOVE_RECURSE \"${installed_data}/${folder}\")")
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/ DESTINATION ${data}/${folder}
          USE_SOURCE_PERMISSIONS
          REGEX "/(CMakeLists\\.txt|[^/]*\\.cmake|__pycache__|\\.[^/]*)$" EXCLUDE)
endforeach()
# Python cannot compile into a prefix that is read-only. The permissions above say what is a
# script, and also what the checkout's umask was.
install(CODE "
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${SCHEDLAB_PYTHON}\" -I -m compileall -q
    --invalidation-mode checked-hash -d schedlab \"${installed_data}/src/schedlab\")
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND chmod -R u=rwX,go=rX \"${installed_data}\")")

# Written at each install, since a command's help can change without anything being built.
set(page ${CMAKE_CURRENT_BINARY_DIR}/schedlab.1)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${SCHEDLAB_PYTHON}\" -I
  \"${CMAKE_CURRENT_SOURCE_DIR}/package/manual.py\" \"${SCHEDLAB_BIN_DIR}/schedlab\" \"${page}\")")
install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(FILES package/completion.bash RENAME schedlab
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  include(package/Debian.cmake)
endif()
