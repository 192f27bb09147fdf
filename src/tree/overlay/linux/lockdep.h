/* SPDX-License-Identifier: GPL-2.0-only */
/* The assertions are checked, though the kernel has no lockdep. */
#ifndef _TREE_LINUX_LOCKDEP_H
#define _TREE_LINUX_LOCKDEP_H

#include_next <linux/lockdep.h>

#include <primitives.h>

#define tree_holds(lock) layer_lock_held((const struct layer_lock *)(lock))

/* The explorer keeps no record of who holds a lock of another kind. */
struct mutex;
#define __tree_is_tracked(lock)            \
	_Generic((lock), raw_spinlock_t *  \
		 : true, struct spinlock * \
		 : true, struct mutex *    \
		 : true, default           \
		 : false)
#define __tree_assert_held(lock, wanted)                                                         \
	do {                                                                                     \
		if (__tree_is_tracked(lock) && tree_holds(lock) != (wanted))                     \
			env_violation("LOCK-HELD", "%s:%d: %s is %s", __FILE__, __LINE__, #lock, \
				      (wanted) ? "not held" : "held");                           \
	} while (0)

#undef lockdep_assert_held
#undef lockdep_assert_not_held
#undef lockdep_assert_irqs_enabled
#undef lockdep_assert_irqs_disabled
#undef lockdep_assert_preemption_disabled
#define lockdep_assert_held(lock)      __tree_assert_held(lock, true)
#define lockdep_assert_not_held(lock)  __tree_assert_held(lock, false)
#define lockdep_assert_irqs_enabled()  tree_debug_check("IRQS-ON", !layer_irqs_disabled())
#define lockdep_assert_irqs_disabled() tree_debug_check("IRQS-OFF", layer_irqs_disabled())
#define lockdep_assert_preemption_disabled() \
	tree_debug_check("PINNED-PERCPU", layer_irqs_disabled() || layer_preempt_count())

#endif /* _TREE_LINUX_LOCKDEP_H */
