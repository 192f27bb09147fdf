/* SPDX-License-Identifier: GPL-2.0-only */
/* Time as signed 64-bit nanoseconds. */
#ifndef _ENV_LINUX_KTIME_H
#define _ENV_LINUX_KTIME_H

#include <linux/types.h>

#define NSEC_PER_USEC 1000LL
#define NSEC_PER_MSEC 1000000LL
#define NSEC_PER_SEC  1000000000LL

#define KTIME_MAX ((ktime_t)INT64_MAX)

#define ktime_add(a, b)	       ((a) + (b))
#define ktime_sub(a, b)	       ((a) - (b))
#define ktime_add_ns(t, ns)    ((ktime_t)((t) + (ns)))
#define ktime_add_unsafe(a, b) ((ktime_t)((u64)(a) + (u64)(b))) /* may wrap */
#define ktime_before(a, b)     ((a) < (b))
#define ktime_after(a, b)      ((a) > (b))
#define ktime_compare(a, b)    (ktime_after(a, b) - ktime_before(a, b))
#define ktime_divns(t, div)    ((t) / (div))
#define ktime_to_ns(t)	       ((s64)(t))
#define ns_to_ktime(ns)	       ((ktime_t)(ns))

#endif /* _ENV_LINUX_KTIME_H */
