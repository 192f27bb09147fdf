/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_BUG_H
#define _ENV_LINUX_BUG_H

#include <linux/compiler.h>

#include <violation.h>

#define WARN_ON_ONCE(cond)                                                             \
	({                                                                             \
		bool __failed = (cond);                                                \
		if (unlikely(__failed))                                                \
			env_violation("WARN", "%s:%d: %s", __FILE__, __LINE__, #cond); \
		unlikely(__failed);                                                    \
	})

/* The first violation ends a run, so these differ only in name. */
#define WARN_ON(cond)	     WARN_ON_ONCE(cond)
#define WARN(cond, ...)	     WARN_ON_ONCE(cond)
#define WARN_ONCE(cond, ...) WARN_ON_ONCE(cond)
#define BUG_ON(cond)	     ((void)WARN_ON_ONCE(cond))

#define BUILD_BUG_ON(cond)                      \
	do {                                    \
		_Static_assert(!(cond), #cond); \
	} while (0)

/* A rule that only a debug kernel checks. It costs a benchmark nothing. */
#define env_debug_check(invariant, cond)                                                        \
	do {                                                                                    \
		if (LAYER_DEBUG && unlikely(!(cond)))                                           \
			env_violation(invariant, "%s:%d: %s does not hold", __FILE__, __LINE__, \
				      #cond);                                                   \
	} while (0)

#endif /* _ENV_LINUX_BUG_H */
