// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include <asm/tlbflush.h>

#include <mmu.h>

#define USER_BASE   0x00400000UL
#define KERNEL_BASE 0xc0000000UL

struct entry {
	u64 pgd_id; /* 0 if nothing is cached */
	u64 version;
};

struct tlb {
	struct cr3 cr3;
	struct entry user[TLB_NR_DYN_ASIDS][MMU_NR_PAGES];
	struct entry global[MMU_NR_PAGES];
};

static DEFINE_PER_CPU_ALIGNED(struct tlb, tlbs);
static const pgd_t *kernel_pgd;

struct cr3 read_cr3(void)
{
	return raw_cpu_ptr(&tlbs)->cr3;
}

static struct tlb *serialize(void)
{
	smp_mb();
	return raw_cpu_ptr(&tlbs);
}

void write_cr3(struct cr3 cr3, bool flush)
{
	struct tlb *tlb = serialize();

	tlb->cr3 = cr3;
	if (flush)
		memset(tlb->user[cr3.asid], 0, sizeof(tlb->user[cr3.asid]));
}

void invlpg(unsigned long addr)
{
	struct tlb *tlb = serialize();
	bool global = addr >= KERNEL_BASE;
	unsigned long page = (addr - (global ? KERNEL_BASE : USER_BASE)) >> PAGE_SHIFT;

	if (page < MMU_NR_PAGES)
		(global ? tlb->global : tlb->user[tlb->cr3.asid])[page].pgd_id = 0;
}

void invpcid_flush_all(void)
{
	struct tlb *tlb = serialize();

	memset(tlb->user, 0, sizeof(tlb->user));
	memset(tlb->global, 0, sizeof(tlb->global));
}

void mmu_pgd_init(pgd_t *pgd, bool kernel)
{
	static u64 last_id;

	pgd->id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED);
	if (kernel)
		kernel_pgd = pgd;
}

unsigned long mmu_address(const pgd_t *pgd, unsigned int page)
{
	return (pgd == kernel_pgd ? KERNEL_BASE : USER_BASE) + page * PAGE_SIZE;
}

u64 mmu_change(pgd_t *pgd, unsigned int page)
{
	return __atomic_add_fetch(&pgd->versions[page], 1, __ATOMIC_RELAXED);
}

void mmu_retire(pgd_t *pgd, unsigned int page, u64 version)
{
	u64 *oldest = &pgd->oldest_usable[page];
	u64 seen = __atomic_load_n(oldest, __ATOMIC_RELAXED);

	/* Pairs with the acquire in mmu_access(). */
	while (seen < version && !__atomic_compare_exchange_n(oldest, &seen, version, false,
							      __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		;
}

/* Returns true if there was no need. */
static bool fill(struct entry *entry, const pgd_t *pgd, unsigned int page)
{
	if (entry->pgd_id)
		return true;
	entry->pgd_id = pgd->id;
	entry->version = __atomic_load_n(&pgd->versions[page], __ATOMIC_RELAXED);
	return false;
}

void mmu_speculate(unsigned int page)
{
	struct tlb *tlb = raw_cpu_ptr(&tlbs);

	if (tlb->cr3.pgd != kernel_pgd)
		fill(&tlb->user[tlb->cr3.asid][page], tlb->cr3.pgd, page);
}

bool mmu_access(const pgd_t *pgd, unsigned int page)
{
	u64 oldest = __atomic_load_n(&pgd->oldest_usable[page], __ATOMIC_ACQUIRE);
	struct tlb *tlb = raw_cpu_ptr(&tlbs);
	bool global = pgd == kernel_pgd;
	struct entry *entry = &(global ? tlb->global : tlb->user[tlb->cr3.asid])[page];
	bool cached = fill(entry, global ? pgd : tlb->cr3.pgd, page);

	if (entry->pgd_id != pgd->id)
		env_violation("NO-STALE-USE", "CPU %u used page %u of another mm",
			      raw_smp_processor_id(), page);
	else if (entry->version < oldest)
		env_violation("NO-STALE-USE", "CPU %u used page %u after its flush had returned",
			      raw_smp_processor_id(), page);
	return cached;
}
