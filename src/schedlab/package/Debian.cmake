# SPDX-License-Identifier: GPL-2.0-only

# The packages of kernel/packages.txt whose tag matches.
function(kernel_packages result tags)
  set(table ${PROJECT_SOURCE_DIR}/kernel/packages.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
  file(STRINGS ${table} lines REGEX "^(${tags}) ")
  list(TRANSFORM lines REPLACE "^[^ ]+ (.*)" "\\1")
  string(REGEX MATCHALL "[^ ;]+" ${result} "${lines}")
  list(REMOVE_DUPLICATES ${result})
  return(PROPAGATE ${result})
endfunction()

# Shared libraries are found by dpkg-shlibdeps. These are for the commands that compile src/.
set(depends python3 python3-pyelftools gcc libc6-dev binutils git libxxhash-dev xz-utils)
kernel_packages(recommends common)
kernel_packages(suggests "[a-z0-9_-]+")
list(REMOVE_ITEM suggests ${recommends})
list(REMOVE_ITEM recommends ${depends})
list(APPEND suggests bash-completion clang g++ libboost-dev linux-perf trace-cmd)
list(TRANSFORM depends REPLACE "^python3$" "python3 (>= 3.11)")
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
list(JOIN recommends ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
list(JOIN suggests ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "schedlab maintainers <schedlab@localhost>" CACHE STRING
    "The maintainer that the package names")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
It checks concurrency IDs, hrtimers and the TLB shootdown in every
interleaving, replays traces through them, times them, and boots them as
patches to Linux 6.12 and 7.3. The C library and its headers are included.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/IgnoreUmask.cmake)

set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
