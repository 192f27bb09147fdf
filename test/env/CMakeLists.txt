# SPDX-License-Identifier: GPL-2.0-only
schedlab_add_machine(bare_machine COMPONENTS env env/sim)
schedlab_add_test(env_test SOURCES env_test.cc LIBRARIES bare_machine)
