/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_MMU_MMU_TYPES_H
#define _ENV_MMU_MMU_TYPES_H

#include <linux/mutex_types.h>
#include <linux/spinlock_types.h>

#define MMU_NR_PAGES   4
#define MMU_TABLE      MMU_NR_PAGES /* the index of the entry that points to the table */
#define MMU_NR_ENTRIES (MMU_NR_PAGES + 1)
#define MMU_NR_FRAMES  8 /* for each mm's pages and tables */
#define MMU_NR_ASIDS   16

/* An entry is 0, or these bits below a frame number. */
#define PTE_PRESENT	0x1
#define PTE_WRITE	0x2
#define PTE_FRAME_SHIFT 2

/*
 * An address space: one table of pages. The table is empty when it is unhooked.
 * If it is split, it stands for two that come and go together, each with a lock
 * of its own: page 0 ends the first, and the other pages begin the next.
 */
typedef struct {
	u8 entries[MMU_NR_ENTRIES];
	u8 frames_in_use;
	bool kernel; /* its translations are global */
	bool ever_cached; /* if not, nobody needs to search the CPUs for it */
	bool split;
	raw_spinlock_t ptl, next_ptl;
	struct mutex vma_locks[MMU_NR_PAGES];
} pgd_t;

#endif /* _ENV_MMU_MMU_TYPES_H */
