/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Translation hardware for threads, in place of model/mmu, whose validators reach
 * into other CPUs. Here only its own CPU touches a TLB, and nothing is evicted.
 */
#ifndef TEST_STRESS_MMU_H
#define TEST_STRESS_MMU_H

#include <asm/page.h>

#include <mmu_types.h>

struct cr3 {
	pgd_t *pgd;
	u16 asid;
};

/* For the TLB code. model/mmu documents them. */
struct cr3 read_cr3(void);
void write_cr3(struct cr3 cr3, bool flush);
void invlpg(unsigned long addr);
void invpcid_flush_all(void);
void mmu_pgd_init(pgd_t *pgd, bool kernel);

#define mmu_pgd_free(pgd)	 ((void)0)
#define mmu_set_stopped(stopped) ((void)0) /* no vCPU is ever stopped */

unsigned long mmu_address(const pgd_t *pgd, unsigned int page);

/* Change a translation. Once a flush of it has returned, pass the result to mmu_retire(). */
u64 mmu_change(pgd_t *pgd, unsigned int page);
void mmu_retire(pgd_t *pgd, unsigned int page, u64 version);

/* Cache a page of whatever is loaded, as even a lazy CPU may. */
void mmu_speculate(unsigned int page);

/* Use a page of @pgd, and check NO-STALE-USE. Returns true if the page was cached. */
bool mmu_access(const pgd_t *pgd, unsigned int page);

#endif /* TEST_STRESS_MMU_H */
