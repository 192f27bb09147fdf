# SPDX-License-Identifier: GPL-2.0-only
schedlab_add_test(workload_test SOURCES workload_test.cc LIBRARIES schedlab_workload)
