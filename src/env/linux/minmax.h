/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_MINMAX_H
#define _ENV_LINUX_MINMAX_H

#define __pick(a, op, b, x, y)     \
	({                         \
		typeof(a) x = (a); \
		typeof(b) y = (b); \
		x op y ? x : y;    \
	})
#define __paste(a, b)	    a##b
#define __numbered(name, n) __paste(name, n)
#define __pick_once(a, op, b) \
	__pick(a, op, b, __numbered(__x, __COUNTER__), __numbered(__y, __COUNTER__))

/* As macros these two would break std::min() and std::max() in the tests. */
#ifndef __cplusplus
#define min(a, b) __pick_once(a, <, b)
#define max(a, b) __pick_once(a, >, b)
#endif

#define min_t(type, a, b)	 __pick_once((type)(a), <, (type)(b))
#define max_t(type, a, b)	 __pick_once((type)(a), >, (type)(b))
#define clamp_t(type, v, lo, hi) min_t(type, max_t(type, v, lo), hi)

#endif /* _ENV_LINUX_MINMAX_H */
