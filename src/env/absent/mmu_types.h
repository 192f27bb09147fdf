/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_ABSENT_MMU_TYPES_H
#define _ENV_ABSENT_MMU_TYPES_H

typedef struct {
	char unused;
} pgd_t;

#endif /* _ENV_ABSENT_MMU_TYPES_H */
