/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A model of x86's translation hardware, small enough to hash. Every mm has
 * MMU_NR_PAGES pages at the same addresses. Other addresses are never mapped,
 * but may be invalidated. Page-table isolation's two PCIDs are one ASID here.
 *
 * Each call is one indivisible step, so this is not for native threads. The
 * checker builds it without hooks, and may stop before each instruction.
 */
#ifndef _ENV_MMU_MMU_H
#define _ENV_MMU_MMU_H

#include <asm/page.h>
#include <linux/cpumask.h>
#include <linux/percpu.h>

#include <mmu_types.h>

#define MMU_USER_BASE	0x00400000UL
#define MMU_KERNEL_BASE 0xc0000000UL

#define MMU_GLOBAL    MMU_NR_ASIDS /* the index of the kernel's translations */
#define MMU_PAGE_BITS ((1U << MMU_NR_PAGES) - 1)
#define MMU_TABLE_BIT (1U << MMU_TABLE)

struct cr3 {
	pgd_t *pgd;
	u16 asid;
};

/* What one CPU caches under one ASID. entries[MMU_TABLE] is the walk cache. */
struct mmu_tlb {
	pgd_t *pgd;
	u8 entries[MMU_NR_ENTRIES];
	/* The validators' notes, which go when their entry does. */
	u8 overdue; /* a bit for each entry that must not be used any more */
	u16 removed_gen[MMU_NR_ENTRIES]; /* the generation that removed it, or 0 */
};

struct mmu_cpu {
	pgd_t *pgd;
	u16 asid;
	bool stopped; /* a vCPU that the host is not running */
	struct mmu_tlb tlbs[MMU_NR_ASIDS + 1];
};

DECLARE_PER_CPU(struct mmu_cpu, mmu_cpu);

static inline unsigned long mmu_address(const pgd_t *pgd, unsigned int page)
{
	return (pgd->kernel ? MMU_KERNEL_BASE : MMU_USER_BASE) + page * PAGE_SIZE;
}

static inline unsigned int pte_frame(u8 entry)
{
	return entry >> PTE_FRAME_SHIFT;
}

/* Instructions of the calling CPU. Those that change anything are full barriers. */
struct cr3 read_cr3(void);
void write_cr3(struct cr3 cr3, bool flush);
void invlpg(unsigned long addr); /* that page, and the current walk cache */
void invpcid_flush_all(void); /* every ASID, and global pages */

/* An atomic exchange of one of @pgd's entries. Returns the old one. */
u8 mmu_set_entry(pgd_t *pgd, unsigned int index, u8 entry);

/* The host takes the calling vCPU off its processor, or puts it back. */
void mmu_set_stopped(bool stopped);

/* What a CPU may do at any moment, even when lazy or with interrupts off. */
void mmu_fill(unsigned int cpu, unsigned long addr);
void mmu_evict(unsigned int cpu, unsigned long addr);

/*
 * Until the next boot, every CPU caches all that it can as soon as it can, and
 * evicts nothing. That is the worst case for a flush, and it involves no choice.
 */
void mmu_fill_eagerly(void);

/*
 * A load or store by the calling CPU. Returns the entry that it went through,
 * or 0 for a page fault. Using an overdue entry breaks NO-STALE-USE.
 */
u8 mmu_access(unsigned long addr, bool write);

/* The kernel's address space comes first, at boot. */
void mmu_pgd_init(pgd_t *pgd, bool kernel);
void mmu_pgd_free(pgd_t *pgd);

/* The lock of @page's entry. That of page 0 also covers entries[MMU_TABLE]. */
raw_spinlock_t *pte_lockptr(pgd_t *pgd, unsigned int page);

/* Returns the lowest free frame, or -ENOMEM. */
int mmu_alloc_frame(pgd_t *pgd);
void mmu_free_frame(pgd_t *pgd, unsigned int frame);

/* Call @visit on everything that any CPU caches of @pgd. */
void mmu_visit_cached(const pgd_t *pgd, void (*visit)(struct mmu_tlb *tlb, const void *arg),
		      const void *arg);

/* Part of an instruction, of any CPU: @cpu drops the set @entries of one ASID, or MMU_GLOBAL. */
void mmu_invalidate(unsigned int cpu, unsigned int asid, unsigned int entries);

/* From now on, what CPUs have cached of these is overdue. No CR3 may name a forbidden @pgd. */
void mmu_forbid_page(const pgd_t *pgd, unsigned int page, unsigned int rights);
void mmu_forbid_frame(const pgd_t *pgd, unsigned int frame);
void mmu_forbid_pgd(const pgd_t *pgd);

/* NO-STALE-USE and NO-FREED-WALK, for the kernel's pages and the set @entries of the loaded ASID. */
void mmu_check_reachable(unsigned int cpu, unsigned int entries);

#endif /* _ENV_MMU_MMU_H */
