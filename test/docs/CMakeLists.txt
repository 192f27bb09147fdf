# SPDX-License-Identifier: GPL-2.0-only
if(SCHEDLAB_BENCH)
  schedlab_add_python_test(docs commands DEPENDS all ENVIRONMENT CTEST=${CMAKE_CTEST_COMMAND})
endif()
