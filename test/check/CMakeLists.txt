# SPDX-License-Identifier: GPL-2.0-only
# These build the checker as `schedlab check` does, through its cache.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  string(REGEX REPLACE ".*/test_(.*)\\.py$" "\\1" name ${file})
  schedlab_add_python_test(check ${name})
endforeach()

# Never linked. It puts the tiny scenarios under the warning flags and the linter.
file(GLOB tiny CONFIGURE_DEPENDS tiny/*.c)
add_library(check_tiny OBJECT ${tiny})
target_include_directories(check_tiny PRIVATE
  ${PROJECT_SOURCE_DIR}/sim/check/layer ${PROJECT_SOURCE_DIR}/sim/check/scenarios)
target_compile_options(check_tiny PRIVATE -Wno-missing-field-initializers)
schedlab_target_components(check_tiny env)
