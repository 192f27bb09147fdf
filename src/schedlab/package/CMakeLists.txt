# SPDX-License-Identifier: GPL-2.0-only
#
# Installs the command. It finds its parts from its own path, so bin, libexec and share are fixed
# below the prefix. Nothing here names a subcommand: what the build has put in those is installed.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME tools)
set(libexec libexec/schedlab)
set(data share/schedlab)

# The build tree is laid out as the prefix is, so one path serves both. CMake would pad a separate
# one with empty entries, which make the loader search the working directory.
function(find_libraries_in path target)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${path})
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                                             INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

function(install_programs dir)
  get_property(targets DIRECTORY ${dir} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_property(runtime TARGET ${target} PROPERTY RUNTIME_OUTPUT_DIRECTORY)
    get_property(library TARGET ${target} PROPERTY LIBRARY_OUTPUT_DIRECTORY)
    if(SCHEDLAB_LIBEXEC_DIR STREQUAL "${runtime}" OR SCHEDLAB_LIBEXEC_DIR STREQUAL "${library}")
      find_libraries_in($ORIGIN ${target})
      install(TARGETS ${target} DESTINATION ${libexec})
    endif()
  endforeach()

  get_property(children DIRECTORY ${dir} PROPERTY SUBDIRECTORIES)
  foreach(child ${children})
    install_programs(${child})
  endforeach()
endfunction()

# A script finds its modules, src/ and the patches from its own real path. So the data directory
# mirrors the checkout, and each link into the checkout becomes a link into the mirror.
function(install_mirror)
  foreach(folder src sim kernel bench)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/ DESTINATION ${data}/${folder}
            USE_SOURCE_PERMISSIONS
            REGEX "/(CMakeLists\\.txt|[^/]*\\.cmake|__pycache__|\\.[^/]*)$" EXCLUDE)
  endforeach()
  # Those permissions say what is a script, and also what the checkout's umask was.
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND chmod -R u=rwX,go=rX \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${data}\")")

  set(links ${CMAKE_CURRENT_BINARY_DIR}/links)
  file(REMOVE_RECURSE ${links})
  file(MAKE_DIRECTORY ${links})
  file(GLOB names RELATIVE ${SCHEDLAB_LIBEXEC_DIR} ${SCHEDLAB_LIBEXEC_DIR}/*)
  foreach(name ${names})
    if(IS_SYMLINK ${SCHEDLAB_LIBEXEC_DIR}/${name} AND EXISTS ${SCHEDLAB_LIBEXEC_DIR}/${name})
      file(READ_SYMLINK ${SCHEDLAB_LIBEXEC_DIR}/${name} script)
      cmake_path(RELATIVE_PATH script BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      file(CREATE_LINK ../../${data}/${script} ${links}/${name} SYMBOLIC)
    endif()
  endforeach()
  install(DIRECTORY ${links}/ DESTINATION ${libexec})
endfunction()

# Written at each install, since a subcommand's help can change without anything being built.
function(install_manual)
  find_package(Python3 3.11 COMPONENTS Interpreter)
  if(CMAKE_CROSSCOMPILING OR NOT Python3_FOUND)
    install(CODE "message(WARNING \"No man page: it takes Python 3.11 and a native build\")")
    return()
  endif()
  set(page ${CMAKE_CURRENT_BINARY_DIR}/schedlab.1)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${Python3_EXECUTABLE}\"
    \"${CMAKE_CURRENT_SOURCE_DIR}/manual.py\" \"${SCHEDLAB_BIN_DIR}/schedlab\" \"${page}\")")
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endfunction()

install(PROGRAMS ${SCHEDLAB_BIN_DIR}/schedlab DESTINATION bin)
install_programs(${PROJECT_SOURCE_DIR})
install(DIRECTORY ${SCHEDLAB_DATA_DIR}/ DESTINATION ${data})
install_mirror()

install_manual()
install(FILES completion.bash RENAME schedlab
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  include(Debian.cmake)
endif()
