# SPDX-License-Identifier: GPL-2.0-only
schedlab_add_python_test(inlining analysis)
schedlab_add_python_test(inlining definition)
schedlab_add_python_test(inlining disassembly)
if(TARGET schedlab-bench)
  schedlab_add_python_test(inlining command DEPENDS schedlab-bench)
endif()
