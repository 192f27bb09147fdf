// SPDX-License-Identifier: GPL-2.0-only
/* The modelled page tables of Linux's mms. Space n has its top table in frame n + 1. */
#include <asm/tlbflush.h>

#include <scenario.h>

/* Linux's mms are meant here. */
#undef mm_struct

struct tlb_space tlb_spaces[MAX_SPACES];

/* With NULL, the first that is free. */
struct tlb_space *tlb_space_of(const struct mm_struct *owner)
{
	for (unsigned int i = 0; i < MAX_SPACES; i++) {
		if (tlb_spaces[i].owner == owner)
			return &tlb_spaces[i];
	}
	env_fatal(owner ? "LIFETIME" : "LIMIT",
		  owner ? "a task has an mm that was freed" : "there are too many mms");
}

unsigned long tables_address(const pgd_t *pgd)
{
	return ((const struct tlb_space *)pgd - tlb_spaces + 1) << PAGE_SHIFT;
}

pgd_t *tables_at(unsigned long address)
{
	unsigned long index = (address >> PAGE_SHIFT) - 1;

	if (index >= MAX_SPACES || !tlb_spaces[index].owner)
		env_fatal("NO-FREED-WALK", "CR3 is loaded with tables that no mm has");
	return tlb_spaces[index].pgd;
}

unsigned long hw_alloc_tables(struct mm_struct *mm)
{
	struct tlb_space *space = tlb_space_of(NULL);

	space->owner = mm;
	mmu_pgd_init(space->pgd, space == tlb_spaces);
	return tables_address(space->pgd);
}

void hw_free_tables(struct mm_struct *mm)
{
	struct tlb_space *space = tlb_space_of(mm);

	check_reach("a freed mm");
	mmu_forbid_pgd(space->pgd);
	mmu_pgd_free(space->pgd);
	*space = (struct tlb_space){};
}
