/* SPDX-License-Identifier: GPL-2.0-only */
/* A 32-bit kernel has no 64-bit division operator, so code meant for Linux uses this. */
#ifndef _ENV_LINUX_MATH64_H
#define _ENV_LINUX_MATH64_H

#include <linux/types.h>

static inline u64 div_u64(u64 dividend, u32 divisor)
{
	return dividend / divisor;
}

#endif /* _ENV_LINUX_MATH64_H */
