# SPDX-License-Identifier: GPL-2.0-only
# None of these builds a kernel: `schedlab kernel test` does that.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
list(TRANSFORM suites REPLACE "^test_(.*)\\.py$" "\\1")
foreach(name ${suites})
  schedlab_add_python_test(kernel ${name})
endforeach()
