/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_CACHE_H
#define _ENV_LINUX_CACHE_H

#include <linux/compiler.h>

#define SMP_CACHE_BYTES		     LAYER_CACHE_BYTES
#define ____cacheline_aligned	     __aligned(SMP_CACHE_BYTES)
#define ____cacheline_aligned_in_smp ____cacheline_aligned

#endif /* _ENV_LINUX_CACHE_H */
