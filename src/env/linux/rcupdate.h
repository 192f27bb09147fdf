/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_RCUPDATE_H
#define _ENV_LINUX_RCUPDATE_H

#include <linux/atomic.h>

#define rcu_read_lock()	  layer_rcu_read_lock()
#define rcu_read_unlock() layer_rcu_read_unlock()

#define rcu_dereference(p)	 READ_ONCE(p)
#define rcu_dereference_raw(p)	 READ_ONCE(p)
#define rcu_assign_pointer(p, v) smp_store_release(&(p), v)

#endif /* _ENV_LINUX_RCUPDATE_H */
