// SPDX-License-Identifier: GPL-2.0-only
/* x86's encodings of CR3, INVPCID and INVLPGB, on model/mmu. */
#include <asm/tlbflush.h>
#include <linux/percpu.h>

#include <scenario.h>

#define CR3_PCID    0xfffUL
#define CR3_NOFLUSH (1UL << 63)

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

bool hw_has_invlpgb;

/* Which PCID each of the model's few ASIDs stands for. */
static DEFINE_PER_CPU(u16, pcids[MMU_NR_ASIDS]);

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
	/* If it is free, the one that Linux means by this PCID, so that a story reads right. */
	for (unsigned int i = 0; i < MMU_NR_ASIDS; i++) {
		unsigned int asid = (pcid + MMU_NR_ASIDS - 1 + i) % MMU_NR_ASIDS;

		if (asid != hw->asid && is_empty(&hw->tlbs[asid])) {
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

void hw_write_cr3(unsigned long value)
{
	unsigned int cpu = raw_smp_processor_id();
	struct cr3 cr3 = { tables_at(value & ~(CR3_PCID | CR3_NOFLUSH)),
			   asid_for(cpu, value & CR3_PCID) };
	const struct mmu_tlb *tlb = &per_cpu(mmu_cpu, cpu).tlbs[cr3.asid];

	if (!check_is_setup() && tlb->pgd != cr3.pgd && !is_empty(tlb))
		check_reach("an ASID eviction");
	write_cr3(cr3, !(value & CR3_NOFLUSH));
}

void hw_reset(void)
{
	write_cr3((struct cr3){ tlb_spaces[0].pgd, 0 }, true);
	invpcid_flush_all();
	for (unsigned int asid = 0; asid < MMU_NR_ASIDS; asid++)
		per_cpu(pcids, check_this_cpu())[asid] = asid + 1;
}

void hw_invlpg(unsigned long addr)
{
	invlpg(addr);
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

static unsigned int entries_in(const struct scope *scope, unsigned int cpu, unsigned int asid)
{
	unsigned long base = asid == MMU_GLOBAL ? MMU_KERNEL_BASE : MMU_USER_BASE;
	unsigned int entries = 0;

	if (asid == MMU_GLOBAL ? !scope->global :
				 !scope->any_pcid && per_cpu(pcids, cpu)[asid] != scope->pcid)
		return 0;
	for (unsigned int page = 0; page < MMU_NR_PAGES; page++) {
		if (!scope->size || base + page * PAGE_SIZE - scope->start < scope->size)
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
	for (unsigned int asid = 0; asid <= MMU_GLOBAL; asid++)
		mmu_invalidate(check_this_cpu(), asid, entries_in(&scope, check_this_cpu(), asid));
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
	struct scope scope = {
		.start = addr,
		.size = flags & INVLPGB_BY_ADDRESS ? nr_pages * PAGE_SIZE << (huge ? 9 : 0) : 0,
		.pcid = pcid,
		.any_pcid = !(flags & INVLPGB_BY_PCID),
		.global = flags & INVLPGB_GLOBAL,
		.final_only = flags & INVLPGB_FINAL_ONLY,
	};

	layer_serialize(scope.any_pcid ? "invlpgb" : "invlpgb for PCID {}", pcid);
	if (!hw_has_invlpgb)
		env_fatal("CRASH", "INVLPGB runs on a CPU that lacks it");
	if (!scope.any_pcid)
		check_reach("a broadcast to a global ASID");

	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		for (unsigned int asid = 0; asid <= MMU_GLOBAL; asid++) {
			unsigned int stale = stale_entries(&per_cpu(mmu_cpu, cpu).tlbs[asid]);
			unsigned int entries = entries_in(&scope, cpu, asid);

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
