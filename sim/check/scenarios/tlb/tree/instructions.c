// SPDX-License-Identifier: GPL-2.0-only
/* x86's encodings of CR3, INVPCID and INVLPGB, on model/mmu. */
#include <asm/tlbflush.h>
#include <linux/percpu.h>

#include <scenario.h>

#define CR3_PCID    0xfffUL
#define CR3_NOFLUSH (1UL << 63)
#define CR4_PGE	    (1UL << 7)

/* With isolation. The second is no bit of a PCID: it tags the kernel's pages of one not loaded. */
#define PCID_USER	  0x800
#define PCID_KERNEL_PAGES 0x1000

enum {
	INVPCID_ADDRESS,
	INVPCID_CONTEXT,
	INVPCID_ALL,
	INVPCID_ALL_BUT_GLOBAL
};
enum {
	INVLPGB_BY_ADDRESS = 1,
	INVLPGB_BY_PCID = 2,
	INVLPGB_GLOBAL = 8,
	INVLPGB_FINAL_ONLY = 16
};

/* Which PCID each of the model's few ASIDs stands for. */
static DEFINE_PER_CPU(u16, pcids[MMU_NR_ASIDS]);

static DEFINE_PER_CPU(bool, global_pages_off);

/* The entries of each CPU and ASID that this CPU's next TLBSYNC waits for. */
static DEFINE_PER_CPU(u8, in_flight[NR_CPUS][MMU_NR_ASIDS + 1]);

static bool is_empty(const struct mmu_tlb *tlb)
{
	for (unsigned int i = 0; i < MMU_NR_ENTRIES; i++) {
		if (tlb->entries[i])
			return false;
	}
	return true;
}

static unsigned int asid_for(unsigned int cpu, u16 pcid)
{
	const struct mmu_cpu *hw = per_cpu_ptr(&mmu_cpu, cpu);
	u16 *tags = per_cpu(pcids, cpu);

	for (unsigned int asid = 0; asid < MMU_NR_ASIDS; asid++) {
		if (tags[asid] == pcid)
			return asid;
	}
	/* If it is free, the one that Linux means by this PCID, so that a story reads right.
	 * Isolation's tags come five and ten further on, so that the order of use makes no difference. */
	for (unsigned int i = 0; i < MMU_NR_ASIDS; i++) {
		unsigned int asid = (pcid + MMU_NR_ASIDS - 1 + i + pcid / PCID_USER * 5) %
				    MMU_NR_ASIDS;

		if (asid != hw->asid && is_empty(&hw->tlbs[asid])) {
			tags[asid] = pcid;
			return asid;
		}
	}
	/* Hardware may evict anything, and what is left of a freed mm matters least. */
	for (unsigned int asid = 0; asid < MMU_NR_ASIDS; asid++) {
		if (!hw->tlbs[asid].pgd) {
			mmu_invalidate(cpu, asid, MMU_PAGE_BITS | MMU_TABLE_BIT);
			tags[asid] = pcid;
			return asid;
		}
	}
	env_fatal("LIMIT", "a CPU caches translations under more PCIDs than the model has");
}

unsigned long hw_read_cr3(void)
{
	unsigned int cpu = raw_smp_processor_id();
	const struct mmu_cpu *hw = per_cpu_ptr(&mmu_cpu, cpu);

	return tables_address(hw->pgd) | per_cpu(pcids, cpu)[hw->asid];
}

/* With isolation, MMU_GLOBAL is what the loaded PCID holds of the kernel's pages. */
static void swap_kernel_pages(unsigned int cpu, u16 prev, u16 next, bool flush)
{
	struct mmu_tlb *tlbs = per_cpu(mmu_cpu, cpu).tlbs, *kept;

	tlbs[asid_for(cpu, prev | PCID_KERNEL_PAGES)] = tlbs[MMU_GLOBAL];
	kept = &tlbs[asid_for(cpu, next | PCID_KERNEL_PAGES)];
	tlbs[MMU_GLOBAL] = *kept;
	tlbs[MMU_GLOBAL].pgd = tlb_spaces[0].pgd;
	*kept = (struct mmu_tlb){};
	mmu_invalidate(cpu, MMU_GLOBAL, flush ? MMU_PAGE_BITS | MMU_TABLE_BIT : 0);
}

void hw_write_cr3(unsigned long value)
{
	unsigned int cpu = raw_smp_processor_id();
	u16 prev = per_cpu(pcids, cpu)[per_cpu(mmu_cpu, cpu).asid];
	u16 pcid = tree_has(TREE_NO_PCID) ? 0 : value & CR3_PCID;
	struct cr3 cr3 = { tables_at(value & ~(CR3_PCID | CR3_NOFLUSH)), asid_for(cpu, pcid) };
	const struct mmu_tlb *tlb = &per_cpu(mmu_cpu, cpu).tlbs[cr3.asid];
	bool flush = !(value & CR3_NOFLUSH);

	if (!flush && tree_has(TREE_NO_PCID))
		env_fatal("CRASH", "CR3 is to keep its PCID, on a CPU that has none");
	if (!check_is_setup() && tlb->pgd != cr3.pgd && !is_empty(tlb))
		check_reach("an ASID eviction");
	write_cr3(cr3, flush);
	if (tree_has(TREE_ISOLATION))
		swap_kernel_pages(cpu, prev, pcid, flush);
}

void hw_visit_user_pcid(bool flush)
{
	unsigned int cpu = raw_smp_processor_id();
	struct cr3 kernel = read_cr3();
	u16 pcid = per_cpu(pcids, cpu)[kernel.asid];

	if (tree_has(TREE_NO_PCID)) {
		hw_write_cr3(hw_read_cr3());
		return;
	}
	write_cr3((struct cr3){ kernel.pgd, asid_for(cpu, pcid | PCID_USER) }, flush);
	mmu_check_reachable(cpu, MMU_PAGE_BITS | MMU_TABLE_BIT);
	write_cr3((struct cr3){ kernel.pgd, asid_for(cpu, pcid) }, false);
}

void hw_write_cr4(unsigned long value)
{
	bool *off = raw_cpu_ptr(&global_pages_off);

	if (*off == !(value & CR4_PGE))
		return;
	*off = !*off;
	invpcid_flush_all();
}

void hw_reset(void)
{
	write_cr3((struct cr3){ tlb_spaces[0].pgd, 0 }, true);
	invpcid_flush_all();
	for (unsigned int asid = 0; asid < MMU_NR_ASIDS; asid++)
		per_cpu(pcids, check_this_cpu())[asid] = asid + !tree_has(TREE_NO_PCID);
}

void hw_invlpg(unsigned long addr)
{
	invlpg(addr < MMU_KERNEL_BASE ? addr >> tlb_tree.page_order : addr);
}

/**
 * struct scope - What an instruction invalidates
 * @start:	With @size, the addresses. Any invalidation may take the walk cache too.
 * @size:	Zero for all addresses
 * @pcid:	Unless @any_pcid
 * @any_pcid:	Under every PCID
 * @global:	The kernel's pages too
 * @final_only:	Not the walk cache
 */
struct scope {
	unsigned long start, size;
	u16 pcid;
	bool any_pcid, global, final_only;
};

static bool has_tag(const struct scope *scope, unsigned int cpu, unsigned int asid)
{
	if (asid == MMU_GLOBAL && !tree_has(TREE_ISOLATION))
		return scope->global;
	if (asid == MMU_GLOBAL)
		asid = per_cpu(mmu_cpu, cpu).asid;
	return scope->any_pcid || (per_cpu(pcids, cpu)[asid] & CR3_PCID) == scope->pcid;
}

static unsigned int entries_in(const struct scope *scope, unsigned int cpu, unsigned int asid)
{
	bool kernel = asid == MMU_GLOBAL || per_cpu(pcids, cpu)[asid] & PCID_KERNEL_PAGES;
	unsigned long base = kernel ? MMU_KERNEL_BASE : to_linux(MMU_USER_BASE);
	unsigned long bytes = kernel ? PAGE_SIZE : to_linux(PAGE_SIZE);
	unsigned int entries = 0;

	if (is_empty(&per_cpu(mmu_cpu, cpu).tlbs[asid]) || !has_tag(scope, cpu, asid))
		return 0;
	for (unsigned int page = 0; page < MMU_NR_PAGES; page++, base += bytes) {
		if (!scope->size ||
		    (base < scope->start + scope->size && scope->start < base + bytes))
			entries |= BIT(page);
	}
	return entries && !scope->final_only ? entries | MMU_TABLE_BIT : entries;
}

void hw_invpcid(unsigned long pcid, unsigned long addr, unsigned long type)
{
	struct scope scope = {
		.start = addr & ~(PAGE_SIZE - 1),
		.size = type == INVPCID_ADDRESS ? PAGE_SIZE : 0,
		.pcid = pcid,
		.any_pcid = type == INVPCID_ALL || type == INVPCID_ALL_BUT_GLOBAL,
		.global = type == INVPCID_ALL,
	};

	layer_serialize("invpcid, type {}", type);
	if (tree_has(TREE_NO_INVPCID))
		env_fatal("CRASH", "INVPCID runs on a CPU that lacks it");
	for (unsigned int asid = 0; asid <= MMU_GLOBAL; asid++) {
		unsigned int entries = entries_in(&scope, check_this_cpu(), asid);

		if (entries)
			mmu_invalidate(check_this_cpu(), asid, entries);
	}
}

static unsigned int stale_entries(const struct mmu_tlb *tlb)
{
	unsigned int stale = tlb->overdue;

	for (unsigned int i = 0; tlb->pgd && i < MMU_NR_ENTRIES; i++) {
		if (tlb->entries[i] && tlb->entries[i] != tlb->pgd->entries[i])
			stale |= BIT(i);
	}
	return stale;
}

/*
 * Each CPU acts at some time before the TLBSYNC. At worst a stale entry stays until
 * then, and a good one goes at once, to be cached again before it turns stale.
 */
void hw_invlpgb(unsigned long guest, unsigned long pcid, unsigned long addr, u16 nr_pages,
		unsigned int huge, u8 flags)
{
	unsigned int order = huge ? HUGE_PAGE_ORDER : 0;
	struct scope scope = {
		.start = addr,
		.size = flags & INVLPGB_BY_ADDRESS ? nr_pages * PAGE_SIZE << order : 0,
		.pcid = pcid,
		.any_pcid = !(flags & INVLPGB_BY_PCID),
		.global = flags & INVLPGB_GLOBAL,
		.final_only = flags & INVLPGB_FINAL_ONLY,
	};

	layer_serialize(scope.any_pcid ? "invlpgb" : "invlpgb for PCID {}", pcid);
	if (!tree_has(TREE_INVLPGB))
		env_fatal("CRASH", "INVLPGB runs on a CPU that lacks it");
	if (!nr_pages || nr_pages > HW_INVLPGB_MAX_PAGES)
		env_violation("CRASH", "INVLPGB is given %u pages", nr_pages);
	if (!scope.any_pcid)
		check_reach("a broadcast to a global ASID");

	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		for (unsigned int asid = 0; asid <= MMU_GLOBAL; asid++) {
			unsigned int entries = entries_in(&scope, cpu, asid);
			unsigned int stale =
				entries ? stale_entries(&per_cpu(mmu_cpu, cpu).tlbs[asid]) : 0;

			per_cpu(in_flight, check_this_cpu())[cpu][asid] |= entries & stale;
			if (entries & ~stale)
				mmu_invalidate(cpu, asid, entries & ~stale);
		}
	}
}

void hw_tlbsync(void)
{
	layer_serialize("tlbsync", 0);
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		u8 *entries = per_cpu(in_flight, check_this_cpu())[cpu];

		for (unsigned int asid = 0; asid <= MMU_GLOBAL; asid++) {
			if (entries[asid])
				mmu_invalidate(cpu, asid, entries[asid]);
			entries[asid] = 0;
		}
	}
}
