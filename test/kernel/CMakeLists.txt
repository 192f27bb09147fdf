# SPDX-License-Identifier: GPL-2.0-only
# None of these builds a kernel: `schedlab kernel test` does that.
foreach(name trees linux_patch objects guest_jobs counts verdicts command_line series series_on_linux
        kit user_config)
  add_test(NAME kernel.${name} COMMAND ${SCHEDLAB_PYTHON} -B -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(kernel.${name} PROPERTIES
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/src
    LABELS "quick;scripts" TIMEOUT 600
    SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
