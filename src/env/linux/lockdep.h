/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_LOCKDEP_H
#define _ENV_LINUX_LOCKDEP_H

#include <linux/preempt.h>

#define lockdep_is_held(lock)	  layer_lock_held(&(lock)->dep_map)
#define lockdep_assert_held(lock) env_debug_check("LOCK-HELD", lockdep_is_held(lock))

#endif /* _ENV_LINUX_LOCKDEP_H */
