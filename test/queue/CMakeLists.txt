# SPDX-License-Identifier: GPL-2.0-only
schedlab_add_machine(queue_machine
  COMPONENTS env env/sim env/rbtree invariants/queue)
schedlab_add_test(queue_test SOURCES queue_driver.c queue_test.cc LIBRARIES queue_machine)
