/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_ASM_PAGE_H
#define _ENV_ASM_PAGE_H

#define PAGE_SHIFT 12
#define PAGE_SIZE  (1UL << PAGE_SHIFT)

#endif /* _ENV_ASM_PAGE_H */
