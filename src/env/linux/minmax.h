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

/* As macros these would break their namesakes in the tests' C++ library. */
#ifndef __cplusplus
#define min(a, b)	 __pick_once(a, <, b)
#define max(a, b)	 __pick_once(a, >, b)
#define clamp(v, lo, hi) min(max(v, lo), hi)
#define swap(a, b)                     \
	do {                           \
		typeof(a) __was = (a); \
		(a) = (b);             \
		(b) = __was;           \
	} while (0)
#endif

#define min3(a, b, c)		 min(min(a, b), c)
#define max3(a, b, c)		 max(max(a, b), c)
#define min_t(type, a, b)	 __pick_once((type)(a), <, (type)(b))
#define max_t(type, a, b)	 __pick_once((type)(a), >, (type)(b))
#define clamp_t(type, v, lo, hi) min_t(type, max_t(type, v, lo), hi)

#endif /* _ENV_LINUX_MINMAX_H */
