// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include <linux/mutex.h>
#include <linux/spinlock.h>

#include <mmu.h>

DEFINE_PER_CPU(struct mmu_cpu, mmu_cpu);

/* Only the checker needs more than a barrier. */
#ifndef layer_serialize
#define layer_serialize(what, number) ((void)(what), smp_mb())
#endif

static pgd_t *kernel_pgd;
static bool fills_eagerly;

static void drop_entry(struct mmu_tlb *tlb, unsigned int index)
{
	tlb->entries[index] = 0;
	tlb->removed_gen[index] = 0;
	tlb->overdue &= ~BIT(index);
}

static void drop_all(struct mmu_tlb *tlb)
{
	for (unsigned int i = 0; i < MMU_NR_ENTRIES; i++)
		drop_entry(tlb, i);
}

/* Whatever the ASID still holds is another address space's, and so is wrong to use. */
static void retag(struct mmu_tlb *tlb, pgd_t *pgd)
{
	tlb->pgd = pgd;
	for (unsigned int i = 0; i < MMU_NR_ENTRIES; i++) {
		tlb->removed_gen[i] = 0;
		if (tlb->entries[i])
			tlb->overdue |= BIT(i);
	}
}

/* Where @hw would cache @addr, or NULL if that is outside the model. */
static struct mmu_tlb *lookup(struct mmu_cpu *hw, unsigned long addr, unsigned int *page)
{
	bool global = addr >= MMU_KERNEL_BASE;
	unsigned long index = (addr - (global ? MMU_KERNEL_BASE : MMU_USER_BASE)) >> PAGE_SHIFT;

	if (index >= MMU_NR_PAGES || (!global && hw->pgd == kernel_pgd))
		return NULL;
	*page = index;
	return &hw->tlbs[global ? MMU_GLOBAL : hw->asid];
}

struct cr3 read_cr3(void)
{
	const struct mmu_cpu *hw = raw_cpu_ptr(&mmu_cpu);

	return (struct cr3){ hw->pgd, hw->asid };
}

/* A removed entry stays. One that has gained a right gives way, as it would at a fault. */
static void fill_or_upgrade(unsigned int cpu, unsigned long addr)
{
	unsigned int page;
	struct mmu_tlb *tlb = lookup(per_cpu_ptr(&mmu_cpu, cpu), addr, &page);

	if (!tlb || !tlb->pgd)
		return;
	if (!tlb->removed_gen[page] && !(tlb->overdue & BIT(page)) &&
	    (tlb->entries[page] | PTE_WRITE) == tlb->pgd->entries[page] &&
	    !per_cpu(mmu_cpu, cpu).stopped)
		tlb->entries[page] |= PTE_WRITE;
	mmu_fill(cpu, addr);
}

static void speculate(unsigned int cpu)
{
	for (unsigned int page = 0; fills_eagerly && page < MMU_NR_PAGES; page++) {
		fill_or_upgrade(cpu, MMU_USER_BASE + page * PAGE_SIZE);
		fill_or_upgrade(cpu, MMU_KERNEL_BASE + page * PAGE_SIZE);
	}
}

static void speculate_everywhere(void)
{
	for (unsigned int cpu = 0; fills_eagerly && cpu < nr_cpu_ids; cpu++)
		speculate(cpu);
}

void mmu_fill_eagerly(void)
{
	fills_eagerly = true;
	speculate_everywhere();
}

u8 mmu_set_entry(pgd_t *pgd, unsigned int index, u8 entry)
{
	const char *of_table = entry ? "hook the table" : "unhook the table";
	const char *of_page = entry ? "set the PTE of page {}" : "clear the PTE of page {}";
	u8 old;

	layer_serialize(index == MMU_TABLE ? of_table : of_page, index);
	old = pgd->entries[index];
	pgd->entries[index] = entry;
	speculate_everywhere();
	return old;
}

/* The barrier may be a scheduling point, so the CPU is looked up after it. */
static unsigned int serialize(const char *what, unsigned long number)
{
	layer_serialize(what, number);
	return raw_smp_processor_id();
}

void write_cr3(struct cr3 cr3, bool flush)
{
	unsigned int cpu = serialize(flush ? "load CR3, flush ASID {}" : "load CR3, keep ASID {}",
				     cr3.asid);
	struct mmu_cpu *hw = per_cpu_ptr(&mmu_cpu, cpu);
	struct mmu_tlb *tlb = &hw->tlbs[cr3.asid];

	if (WARN_ON_ONCE(cr3.asid >= MMU_NR_ASIDS))
		return;
	hw->pgd = cr3.pgd;
	hw->asid = cr3.asid;
	hw->tlbs[MMU_GLOBAL].pgd = kernel_pgd;
	if (flush)
		drop_all(tlb);
	if (tlb->pgd != cr3.pgd)
		retag(tlb, cr3.pgd);
	speculate(cpu);
}

void invlpg(unsigned long addr)
{
	unsigned int cpu = serialize("invlpg {:#x}", addr);
	struct mmu_cpu *hw = per_cpu_ptr(&mmu_cpu, cpu);

	mmu_evict(cpu, addr);
	drop_entry(&hw->tlbs[hw->asid], MMU_TABLE);
	speculate(cpu);
}

void invpcid_flush_all(void)
{
	unsigned int cpu = serialize("flush every ASID", 0);
	struct mmu_cpu *hw = per_cpu_ptr(&mmu_cpu, cpu);

	for (unsigned int i = 0; i < ARRAY_SIZE(hw->tlbs); i++)
		drop_all(&hw->tlbs[i]);
	speculate(cpu);
}

void mmu_set_stopped(bool stopped)
{
	unsigned int cpu = serialize(stopped ? "the vCPU stops" : "the vCPU runs", 0);

	per_cpu(mmu_cpu, cpu).stopped = stopped;
	speculate(cpu);
}

void mmu_fill(unsigned int cpu, unsigned long addr)
{
	struct mmu_cpu *hw = per_cpu_ptr(&mmu_cpu, cpu);
	unsigned int page;
	struct mmu_tlb *tlb = lookup(hw, addr, &page);
	u8 table;

	if (!tlb || !tlb->pgd || hw->stopped || tlb->entries[page])
		return;

	/* A walk that starts from an unhooked table finds it empty. */
	table = tlb->pgd->entries[MMU_TABLE];
	if (!table || (tlb->entries[MMU_TABLE] && tlb->entries[MMU_TABLE] != table))
		return;
	tlb->entries[MMU_TABLE] = table;
	tlb->entries[page] = tlb->pgd->entries[page];
	tlb->pgd->ever_cached = true;
}

void mmu_evict(unsigned int cpu, unsigned long addr)
{
	unsigned int page;
	struct mmu_tlb *tlb = lookup(per_cpu_ptr(&mmu_cpu, cpu), addr, &page);

	if (!tlb)
		return;
	drop_entry(tlb, page);
	drop_entry(tlb, MMU_TABLE);
}

u8 mmu_access(unsigned long addr, bool write)
{
	unsigned int cpu = raw_smp_processor_id(), page;
	struct mmu_tlb *tlb = lookup(raw_cpu_ptr(&mmu_cpu), addr, &page);
	u8 needed = write ? PTE_WRITE : PTE_PRESENT;

	if (!tlb)
		return 0;

	/* Only a fresh walk can end in a fault. */
	if (!(tlb->entries[page] & needed)) {
		mmu_evict(cpu, addr);
		mmu_fill(cpu, addr);
	}
	if (!(tlb->entries[page] & needed))
		return 0;

	if (tlb->overdue & BIT(page))
		env_violation("NO-STALE-USE", "CPU%u %s page %u through a removed translation", cpu,
			      write ? "wrote" : "read", page);
	return tlb->entries[page];
}

void mmu_visit_cached(const pgd_t *pgd, void (*visit)(struct mmu_tlb *tlb, const void *arg),
		      const void *arg)
{
	if (!pgd->ever_cached)
		return;

	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		struct mmu_cpu *hw = per_cpu_ptr(&mmu_cpu, cpu);

		for (unsigned int i = 0; i < ARRAY_SIZE(hw->tlbs); i++) {
			if (hw->tlbs[i].pgd == pgd)
				visit(&hw->tlbs[i], arg);
		}
	}
}

void mmu_pgd_init(pgd_t *pgd, bool kernel)
{
	pgd->kernel = kernel;
	if (kernel) {
		kernel_pgd = pgd;
		fills_eagerly = false;
	}
	raw_spin_lock_init(&pgd->ptl);
	raw_spin_lock_init(&pgd->next_ptl);
	for (unsigned int page = 0; page < MMU_NR_PAGES; page++)
		mutex_init(&pgd->vma_locks[page]);
}

raw_spinlock_t *pte_lockptr(pgd_t *pgd, unsigned int page)
{
	return pgd->split && page % MMU_TABLE ? &pgd->next_ptl : &pgd->ptl;
}

static void orphan(struct mmu_tlb *tlb, const void *unused)
{
	retag(tlb, NULL);
}

void mmu_pgd_free(pgd_t *pgd)
{
	mmu_visit_cached(pgd, orphan, NULL);
}

int mmu_alloc_frame(pgd_t *pgd)
{
	unsigned int frame = __ffs(~(unsigned long)pgd->frames_in_use);

	if (frame >= MMU_NR_FRAMES)
		return -ENOMEM;
	pgd->frames_in_use |= BIT(frame);
	return frame;
}

void mmu_free_frame(pgd_t *pgd, unsigned int frame)
{
	WARN_ON_ONCE(!(pgd->frames_in_use & BIT(frame)));
	pgd->frames_in_use &= ~BIT(frame);
}

void mmu_invalidate(unsigned int cpu, unsigned int asid, unsigned int entries)
{
	for (unsigned int i = 0; i < MMU_NR_ENTRIES; i++) {
		if (entries & BIT(i))
			drop_entry(&per_cpu(mmu_cpu, cpu).tlbs[asid], i);
	}
	speculate(cpu);
}

struct revocation {
	unsigned int page, rights;
};

static void expire_revoked(struct mmu_tlb *tlb, const void *arg)
{
	const struct revocation *revoked = arg;

	if (tlb->entries[revoked->page] & revoked->rights)
		tlb->overdue |= BIT(revoked->page);
}

void mmu_forbid_page(const pgd_t *pgd, unsigned int page, unsigned int rights)
{
	struct revocation revoked = { page, rights };

	mmu_visit_cached(pgd, expire_revoked, &revoked);
}

static void expire_frame(struct mmu_tlb *tlb, const void *arg)
{
	const unsigned int *frame = arg;

	for (unsigned int i = 0; i < MMU_NR_ENTRIES; i++) {
		if (tlb->entries[i] && pte_frame(tlb->entries[i]) == *frame)
			tlb->overdue |= BIT(i);
	}
}

void mmu_forbid_frame(const pgd_t *pgd, unsigned int frame)
{
	mmu_visit_cached(pgd, expire_frame, &frame);
}

void mmu_forbid_pgd(const pgd_t *pgd)
{
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		if (per_cpu(mmu_cpu, cpu).pgd == pgd)
			env_violation("NO-FREED-WALK", "an mm is freed while CPU%u's CR3 names it",
				      cpu);
	}
}

/* A CPU may touch any page that it has the right to, so holding an entry is as bad as using it. */
void mmu_check_reachable(unsigned int cpu, unsigned int entries)
{
	const struct mmu_cpu *hw = per_cpu_ptr(&mmu_cpu, cpu);
	unsigned int overdue = hw->tlbs[hw->asid].overdue & entries;

	if (hw->stopped)
		return;
	if (overdue & MMU_PAGE_BITS)
		env_violation("NO-STALE-USE", "CPU%u can use a removed translation of page %u", cpu,
			      __ffs(overdue));
	if (hw->tlbs[MMU_GLOBAL].overdue)
		env_violation("NO-STALE-USE", "CPU%u can use a removed kernel translation", cpu);
	if (overdue & MMU_TABLE_BIT)
		env_violation("NO-FREED-WALK", "CPU%u can walk a table that was removed", cpu);
}
