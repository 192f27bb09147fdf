# SPDX-License-Identifier: GPL-2.0-only
# What the subcommands share.
foreach(name building dispatch frozen layers outputs patches)
  schedlab_add_python_test(command ${name})
endforeach()
