// SPDX-License-Identifier: GPL-2.0-only
/* What tasks do to address spaces. An operation's argument names an mm and a page. */
#include "tlb_model.h"

#define OWN_MM	      0 /* or one more than the number of a space */
#define NR_TARGETS    ((NR_SPACES + 1) * MMU_NR_PAGES)
#define OWNER_OF(arg) ((arg) / MMU_NR_PAGES)
#define PAGE_OF(arg)  ((arg) % MMU_NR_PAGES)

/* Mapped pages that nothing has picked yet are alike, so only the first of them is offered. */
static u8 nr_picked;

static bool is_offered(unsigned int page)
{
	return page < tlb_world.nr_pages && (page <= nr_picked || page >= tlb_world.nr_mapped);
}

static unsigned int pick_page(unsigned int arg)
{
	if (PAGE_OF(arg) == nr_picked && nr_picked + 1 < tlb_world.nr_mapped)
		nr_picked++;
	return PAGE_OF(arg);
}

static struct mm_struct *mm_of(unsigned int arg)
{
	return OWNER_OF(arg) == OWN_MM ? tlb_adapter_mm(layer_current()) :
					 tlb_world.spaces[OWNER_OF(arg) - 1];
}

/* The setup gives a bystander no CPU to come back to. */
bool tlb_can_act(void)
{
	return model_current_is_alive() && adapter_task_affinity(layer_current());
}

static bool is_kthread(void)
{
	return !tlb_adapter_mm(layer_current());
}

static enum op_chance can_touch_page(unsigned int arg)
{
	return is_offered(PAGE_OF(arg)) && tlb_can_act() &&
	       is_kthread() == (OWNER_OF(arg) != OWN_MM) && mm_of(arg);
}

static enum op_chance can_touch_mm(unsigned int arg)
{
	return !PAGE_OF(arg) && can_touch_page(arg);
}

static enum op_chance can_touch_kernel(unsigned int page)
{
	return is_offered(page) && tlb_can_act();
}

static enum op_chance can_touch_all(unsigned int page)
{
	return can_touch_kernel(page) && is_kthread();
}

static enum op_chance is_user_task(unsigned int arg)
{
	return tlb_can_act() && !is_kthread();
}

/* Pages to flush on one side of a page. Two of these add up to either side of the ceiling. */
static unsigned long choose_margin(void)
{
	unsigned long ceiling = tlb_adapter_ceiling();
	const unsigned long margins[] = { 0, 1, 2, 3, ceiling ? ceiling - 1 : 0 };

	return margins[check_choose(ARRAY_SIZE(margins))];
}

/* With nothing racing, a call leaves the entries that its caller asked for. */
static void expect(bool holds, const char *call)
{
	if (check_is_serial() && !holds)
		env_violation("AS-ASKED", "%s leaves other page-table entries than it should",
			      call);
}

/* A call reports what it has revoked. One that returns too early would skip that as well. */
static void expect_revoked(struct mm_struct *mm, unsigned int page, unsigned int rights)
{
	if (check_is_serial())
		mmu_forbid_page(mm->pgd, page, rights);
}

static void map(unsigned int arg)
{
	struct mm_struct *mm = mm_of(arg);
	unsigned int page = pick_page(arg);
	u8 old = mm->pgd->entries[page];
	bool stays = old || mm->pgd->frames_in_use == BIT(MMU_NR_FRAMES) - 1;

	mm_map(mm, page, true);
	expect(stays ? mm->pgd->entries[page] == old : mm->pgd->entries[page], "map");
}

static void unmap(unsigned int arg)
{
	struct mm_struct *mm = mm_of(arg);
	unsigned int page = pick_page(arg);

	mm_unmap(mm, page);
	expect(!mm->pgd->entries[page], "munmap");
	expect_revoked(mm, page, PTE_PRESENT);
}

static void unmap_wide(unsigned int arg)
{
	mm_unmap_amid(mm_of(arg), pick_page(arg), 0, tlb_adapter_ceiling());
}

static void unmap_range(unsigned int arg)
{
	unsigned long before = choose_margin();

	mm_unmap_amid(mm_of(arg), pick_page(arg), before, choose_margin());
}

/* A read-only page becomes writable, and any other read-only. */
static void protect(unsigned int arg)
{
	struct mm_struct *mm = mm_of(arg);
	unsigned int page = pick_page(arg);
	u8 old = mm->pgd->entries[page];

	mm_protect(mm, page, old ? !(old & PTE_WRITE) : check_is_serial() && check_choose(2));
	expect(mm->pgd->entries[page] == (old ? old ^ PTE_WRITE : 0), "mprotect");
	if (old & PTE_WRITE)
		expect_revoked(mm, page, PTE_WRITE);
}

/* To the last page, which is the spare one if there is one, or from there to the first. */
static void remap(unsigned int arg)
{
	unsigned int from = pick_page(arg), last = tlb_world.nr_pages - 1;
	unsigned int to = from == last ? 0 : last;
	struct mm_struct *mm = mm_of(arg);
	const u8 *entries = mm->pgd->entries;
	u8 source = entries[from], target = entries[to];

	mm_remap(mm, from, to);
	expect(entries[to] == (target ?: source) && entries[from] == (target ? source : 0),
	       "mremap");
}

static void remove_table(unsigned int arg)
{
	mm_remove_table(mm_of(arg));
}

static void reclaim_page(unsigned int arg, bool batched)
{
	struct mm_victim victim = { mm_of(arg), pick_page(arg), 0 };

	mm_reclaim_unmap(&victim, batched);
	mm_reclaim_free(&victim, 1);
	expect(!victim.mm->pgd->entries[victim.page], "reclaim");
}

static void reclaim(unsigned int arg)
{
	reclaim_page(arg, true);
}

static void reclaim_unbatched(unsigned int arg)
{
	reclaim_page(arg, false);
}

static void reclaim_all(unsigned int arg)
{
	struct mm_victim victims[NR_SPACES] = {};
	unsigned int page = pick_page(arg), nr = 0;

	for (unsigned int space = 0; space < NR_SPACES; space++) {
		if (!tlb_world.spaces[space])
			continue;
		victims[nr].mm = tlb_world.spaces[space];
		victims[nr].page = page;
		mm_reclaim_unmap(&victims[nr++], true);
	}
	mm_reclaim_free(victims, nr);
}

static enum op_chance can_batch(unsigned int arg)
{
	return can_touch_page(arg) && !tlb_world.batched[PAGE_OF(arg)].by;
}

static void batch(unsigned int arg)
{
	struct batched_page *batched = &tlb_world.batched[pick_page(arg)];

	*batched = (struct batched_page){ { mm_of(arg), PAGE_OF(arg), 0 }, layer_current() };
	mm_reclaim_unmap(&batched->victim, true);
}

static enum op_chance can_end_batch(unsigned int arg)
{
	for (unsigned int page = 0; page < MMU_NR_PAGES; page++) {
		if (tlb_world.batched[page].by == layer_current())
			return OP_MAY;
	}
	return OP_NO;
}

static void end_batch(unsigned int arg)
{
	struct mm_victim victims[MMU_NR_PAGES] = {};
	unsigned int nr = 0;

	for (unsigned int page = 0; page < MMU_NR_PAGES; page++) {
		if (tlb_world.batched[page].by != layer_current())
			continue;
		victims[nr++] = tlb_world.batched[page].victim;
		tlb_world.batched[page] = (struct batched_page){};
	}
	mm_reclaim_free(victims, nr);
}

static void vunmap(unsigned int arg)
{
	mm_vunmap(pick_page(arg));
}

static void vunmap_wide(unsigned int arg)
{
	mm_vunmap_amid(pick_page(arg), 0, tlb_adapter_ceiling());
}

static void vunmap_range(unsigned int arg)
{
	unsigned long before = choose_margin();

	mm_vunmap_amid(pick_page(arg), before,
		       !before && check_choose(2) ? MM_EVERYTHING : choose_margin());
}

static void exec(unsigned int arg)
{
	adapter_exec(false);
}

static void exit_task(unsigned int arg)
{
	model_exit();
}

#define PAGE_NAMES(of) "page 0" of, "page 1" of, "page 2" of, "page 3" of

static const char *page_name(unsigned int arg)
{
	static const char *const names[] = { PAGE_NAMES(""), PAGE_NAMES(" of A"),
					     PAGE_NAMES(" of B"), PAGE_NAMES(" of C") };

	_Static_assert(ARRAY_SIZE(names) == NR_TARGETS, "a name for each page");
	return names[arg];
}

static const char *mm_name(unsigned int arg)
{
	static const char *const names[NR_SPACES + 1] = { "its own", "A's", "B's", "C's" };

	return names[OWNER_OF(arg)];
}

#define TASK_OP(op_name, op_run, op_enabled, nr, op_arg_name)                           \
	{                                                                               \
		.name = op_name, .kind = OP_TASK, .nr_args = nr, .enabled = op_enabled, \
		.run = op_run, .arg_name = op_arg_name                                  \
	}
#define USER_PAGE_OP(name, run)	  TASK_OP(name, run, can_touch_page, NR_TARGETS, page_name)
#define KERNEL_PAGE_OP(name, run) TASK_OP(name, run, can_touch_kernel, MMU_NR_PAGES, page_name)

const struct check_op op_map = USER_PAGE_OP("map", map);
const struct check_op op_unmap = USER_PAGE_OP("munmap", unmap);
const struct check_op op_unmap_wide = USER_PAGE_OP("wide munmap", unmap_wide);
const struct check_op op_unmap_range = USER_PAGE_OP("munmap of a range", unmap_range);
const struct check_op op_protect = USER_PAGE_OP("mprotect", protect);
const struct check_op op_remap = USER_PAGE_OP("mremap", remap);
const struct check_op op_reclaim = USER_PAGE_OP("reclaim", reclaim);
const struct check_op op_reclaim_unbatched = USER_PAGE_OP("unbatched reclaim", reclaim_unbatched);
const struct check_op op_reclaim_all = TASK_OP("reclaim from all", reclaim_all, can_touch_all,
					       MMU_NR_PAGES, page_name);
const struct check_op op_batch = TASK_OP("add to a batch", batch, can_batch, NR_TARGETS, page_name);
const struct check_op op_end_batch = TASK_OP("end the batch", end_batch, can_end_batch, 0, NULL);
const struct check_op op_remove_table = TASK_OP("remove table", remove_table, can_touch_mm,
						NR_TARGETS, mm_name);
const struct check_op op_vunmap = KERNEL_PAGE_OP("vunmap", vunmap);
const struct check_op op_vunmap_wide = KERNEL_PAGE_OP("wide vunmap", vunmap_wide);
const struct check_op op_vunmap_range = KERNEL_PAGE_OP("vunmap of a range", vunmap_range);
const struct check_op op_exec = TASK_OP("exec", exec, is_user_task, 0, NULL);
const struct check_op op_exit = TASK_OP("exit", exit_task, is_user_task, 0, NULL);
