/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TEST_STRESS_MMU_TYPES_H
#define TEST_STRESS_MMU_TYPES_H

#include <linux/types.h>

#define MMU_NR_PAGES 8

/* A page's translation is a version, which each change makes one higher. */
typedef struct {
	u64 id; /* never 0, never reused */
	u64 versions[MMU_NR_PAGES];
	u64 oldest_usable[MMU_NR_PAGES]; /* a flush that has returned removed all before it */
} pgd_t;

#endif /* TEST_STRESS_MMU_TYPES_H */
