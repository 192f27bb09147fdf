// SPDX-License-Identifier: GPL-2.0-only
/*
 * The generated scenarios. Two flushes that wait for each other make a hundred
 * times the states of one, so the families differ in how many tasks can flush.
 */
#include "families.h"

static const char *needs_fallback(void)
{
	return check_adapter.is_linux ? "in Linux, a CPU that cannot have its csds stays offline" :
					NULL;
}

static const char *needs_features(void)
{
	return check_adapter.is_linux ? "it switches off a feature of our own sources" : NULL;
}

/* In the deep tier, where @fit leaves the quick one fewer operations. */
#define ALL_PAIRS .name = "all-pairs", .any = 2, DEEP

#define GUEST	  .refusal = needs_guest
#define NO_MEMORY .refusal = needs_fallback
#define PINNED	  .refusal = needs_features, .without = BIT(FEAT_TLB_STACK_DESCRIPTOR)

START(lazy, .cpus = { "A", "A-", "a" }, .pages = 2)
START(away, .cpus = { "Ab", "A", "a-" }, .pages = 2)
START(borrowed, .cpus = { "BK", "a", "b" })

/*
 * A page may be unmapped first, which leaves the CPUs that miss the flush behind.
 * The largest quick search leaves out the flushes that skip no CPU in the mask.
 */
static bool fit_targets(struct scenario *scenario, const struct check_size *size)
{
	scenario->pools[PHASE_OPENING] = (struct op_pool){ size->opening, { &op_unmap } };
	if (size->tier != TIER_DEEP && size->weak && size->cpus > 2)
		scenario->pools[PHASE_RACE] =
			(struct op_pool){ size->any, { &op_unmap, &op_reclaim, SWITCHES } };
	return true;
}

/* One task flushes, and the other CPUs are each in a different state. */
CHECK_FAMILY(targets) = {
	TLB_FAMILY,
	.ops = { FLUSHES, SWITCHES, &op_reclaim_all },
	.closing = { &op_switch },
	.starts = {
		{ "lazy", "one CPU is lazy on the mm, and the next runs it", lazy,
		  .covers = { "skipped_lazy", "a lazy target leaving its mm" } },
		{ "away", "one CPU has left the mm for another, and the last is lazy", away, .tasks = 1,
		  .covers = { "a request for a switching CPU", "switches_without_flush" } },
		{ "borrowed", "a kernel thread flushes the mm that it borrows, and another", borrowed, .tasks = 1,
		  .covers = { "a kernel thread's shootdown", "a batch's shootdown" } },
	},
	.sizes = {
		{ PAIRS, SC(2), .opening = 1 },
		{ PAIRS, WEAK(2), .opening = 1 },
		{ PAIRS, SC(3) },
		{ PAIRS, WEAK(3) },
		{ ALL_PAIRS, WEAK(3) },
		{ TRIPLES, WEAK(2), .opening = 1 },
	},
	.fit = fit_targets,
};

START(threads, .cpus = { "A", "A", "a" }, .pages = 2)
START(full_slots, .cpus = { "A", "AB*+", "a-" })

/* Two threads are the largest state. With a third CPU, even the deep tier affords only munmap. */
static bool fit_flushers(struct scenario *scenario, const struct check_size *size)
{
	bool is_too_large = size->tier == TIER_DEEP ? size->cpus > 2 : size->weak;

	if (is_too_large && scenario->setup == threads)
		scenario->pools[PHASE_RACE] = (struct op_pool){ size->any,
								{ &op_unmap, SWITCHES } };
	return true;
}

/* Two tasks flush, each with the other as a target. */
CHECK_FAMILY(flushers) = {
	TLB_FAMILY,
	.ops = { FLUSHES, SWITCHES },
	.closing = { &op_switch },
	.starts = {
		{ "threads", "two threads, and two pages under different locks", threads,
		  .covers = { "an IPI during a wait", "remote_partial_flushes", "remote_full_flushes" } },
		{ "full-slots", "a CPU has used every ASID slot, and a live mm's is the next to go", full_slots, .tasks = 1,
		  .covers = { "an ASID eviction" } },
	},
	.sizes = { { PAIRS, SC(2) }, { PAIRS, WEAK(2) }, { ALL_PAIRS, WEAK(2) }, { PAIRS, SC(3), DEEP } },
	.fit = fit_flushers,
};

START(one_target, .cpus = { "K", "K", "a" }, .pages = 2)
START(two_targets, .cpus = { "K", "A", "a" }, .pages = 2)

/* What of that the quick tier can afford on three CPUs. */
CHECK_FAMILY(queues) = {
	TLB_FAMILY,
	.ops = { &op_unmap, &op_switch },
	.closing = { &op_switch },
	.starts = {
		{ "one-target", "the requests of two kernel threads meet on a third CPU", one_target,
		  .covers = { "two requests in a queue" } },
		{ "two-targets", "one of a request's two targets is itself flushing to the other", two_targets,
		  .covers = { "two requests in a queue", "an IPI during a wait" } },
	},
	.sizes = { { PAIRS, SC(3) }, { PAIRS, WEAK(3), DEEP } },
};

START(spare_page, .cpus = { "A", "A" }, .spare_page = true)

/* The order in which the callers lock, flush and free. */
CHECK_FAMILY(callers) = {
	TLB_FAMILY,
	.ops = { &op_map, &op_protect, &op_remap, &op_reclaim, &op_reclaim_unbatched },
	.starts = { { "spare-page", "two threads, a page, and room to move it", spare_page } },
	.sizes = { { PAIRS, SC(2) }, { PAIRS, WEAK(2), DEEP } },
};

START(few_batched, .cpus = { "A", "A" }, .pages = 3)
START(many_batched, .cpus = { "A", "A" }, .pages = 3, .reclaimed = 0x4000)

/* A batch stays open, and a system call must find out. */
CHECK_FAMILY(batches) = {
	TLB_FAMILY,
	.ops = { &op_batch },
	.closing = { &op_protect, &op_end_batch },
	.starts = {
		{ "few-batched", "pages join batches while a munmap flushes them", few_batched },
		{ "many-batched", "the same, as the count of batched pages starts again", many_batched },
	},
	.sizes = {
		{ PAIRS, SC(2), .beside = { { &op_unmap, 1 } } },
		{ PAIRS, WEAK(2), .beside = { { &op_unmap, 1 } } },
	},
};

#define PREEMPTED_AND_SWITCHED .beside = { { &op_preempt, 1 }, { &op_switch, 1 } }

START(free_thread, .cpus = { "A", "a", "-" }, .migration = true)
START(free_kernel_thread, .cpus = { "K", "a", "-" }, .migration = true)
START(alone, .cpus = { "AA", "-", "-" }, .migration = true)
START(neighbours, .cpus = { "AA", "a", "-" }, .pages = 2)
START(two_mms, .cpus = { "BA", "a-", "b" }, .migration = true)

/* A flusher is preempted, and resumes anywhere. */
CHECK_FAMILY(moves) = {
	TLB_FAMILY,
	.ops = { FLUSHES, &op_switch, &op_offline },
	.closing = { &op_switch },
	.starts = {
		{ "free-thread", "a flusher is moved to its target, and the CPU that it left goes offline", free_thread,
		  .covers = { "migration before the dispatch", "migration during the wait", "a wait on an offline CPU's csds" } },
		{ "free-kernel-thread", "the same for a kernel thread", free_kernel_thread },
	},
	.sizes = { { PAIRS, SC(2), PREEMPTED }, { PAIRS, WEAK(2), PREEMPTED } },
};

/* The task that takes its place flushes too. */
CHECK_FAMILY(preemptions) = {
	TLB_FAMILY,
	.ops = { &op_unmap, &op_switch },
	.closing = { &op_switch },
	.starts = {
		{ "alone", "an mm is on one CPU when its flush begins, and spreads", alone },
		{ "neighbours", "a task preempts a flusher, and flushes with the same CPU's csds", neighbours, .tasks = 1,
		  .covers = { "preemption before the dispatch", "two waits on one CPU's csds" } },
		{ "two-mms", "a flusher is preempted or moved, while another mm is loaded and flushed", two_mms, .tasks = 1,
		  .covers = { "migration before the dispatch" } },
	},
	.sizes = { { PAIRS, SC(2), PREEMPTED_AND_SWITCHED }, { PAIRS, WEAK(2), PREEMPTED } },
};

START(lazy_guest, .cpus = { "A", "A-", "a" }, .guest = true)

#define HOST_PREEMPTS .beside = { { &op_preempt_vcpu, 1 } }

/* The other ways to send a flush, to CPUs in different states. */
CHECK_FAMILY(guests) = {
	TLB_FAMILY,
	.ops = { FLUSHES, &op_switch, &op_preempt_vcpu },
	.closing = { &op_switch },
	.starts = {
		{ "lazy-guest", "a KVM guest, whose host preempts and resumes vCPUs", lazy_guest, GUEST, .covers = { "skipped_preempted_vcpus" } },
	},
	.sizes = { { PAIRS, SC(2), HOST_PREEMPTS }, { PAIRS, WEAK(2), HOST_PREEMPTS }, { PAIRS, SC(3) }, { PAIRS, WEAK(3) } },
};

START(lazy_no_memory, .cpus = { "A", "A-", "a" }, .no_memory = true)

CHECK_FAMILY(fallbacks) = {
	TLB_FAMILY,
	.ops = { FLUSHES, &op_switch },
	.closing = { &op_switch },
	.starts = {
		{ "lazy-no-memory", "csds cannot be allocated, so each request has one on the stack", lazy_no_memory, NO_MEMORY, .covers = { "skipped_lazy" } },
	},
	.sizes = { EVERY_SIZE },
};

START(threads_no_memory, .cpus = { "A", "A" }, .pages = 2, .no_memory = true)

CHECK_FAMILY(mutual_senders) = {
	TLB_FAMILY,
	.ops = { &op_unmap },
	.starts = {
		{ "no-memory-threads", "two threads without csds flush each other", threads_no_memory, NO_MEMORY },
		{ "pinned-threads", "two threads with per-CPU descriptors flush each other", threads, PINNED },
	},
	.sizes = { { PAIRS, SC(2) }, { PAIRS, WEAK(2) } },
};

START(two_mms_guest, .cpus = { "BA", "a", "b" }, .guest = true)
START(two_mms_no_memory, .cpus = { "BA", "a", "b" }, .no_memory = true)
START(two_busy_mms, .cpus = { "BA", "a", "b" })

/* What a preempted flusher keeps on its CPU, the next one overwrites with other targets. */
CHECK_FAMILY(preempted_senders) = {
	TLB_FAMILY,
	.ops = { &op_unmap },
	.starts = {
		{ "two-targets-preempted", "two flushers share a CPU, and each has a target of its own", two_busy_mms, .tasks = 1 },
		{ "guest-preempted", "the same in a guest", two_mms_guest, .tasks = 1, GUEST },
		{ "no-memory-preempted", "the same without csds", two_mms_no_memory, .tasks = 1, NO_MEMORY },
		{ "pinned-preempted", "the same with per-CPU descriptors", two_busy_mms, .tasks = 1, PINNED },
	},
	.sizes = { { PAIRS, SC(3), PREEMPTED }, { PAIRS, WEAK(3), PREEMPTED, DEEP } },
};

START(one_cpu, .cpus = { "BAK" }, .asids = 1)

CHECK_FAMILY(local_flushes) = {
	TLB_FAMILY,
	.ops = { FLUSHES, &op_unmap_wide, &op_vunmap_wide, &op_switch, &op_exec },
	.closing = { &op_switch },
	.starts = { { "one-cpu", "local flushes, with preemption anywhere", one_cpu, .tasks = 2,
		      .covers = { "local_partial_flushes", "local_full_flushes" } } },
	.sizes = { { PAIRS, SC(1), PREEMPTED_AND_SWITCHED } },
};

START(one_page, .cpus = { "A", "a" })
START(room, .cpus = { "A", "a" }, .spare_page = true)

/* Longer runs, one operation at a time. These leave the page tables as they were asked to. */
CHECK_FAMILY(system_calls) = {
	TLB_FAMILY,
	.ops = { &op_map, &op_unmap, &op_protect, &op_remap, &op_remove_table, &op_reclaim, &op_reclaim_unbatched },
	.starts = {
		{ "one-page", "system calls on a page", one_page },
		{ "room", "the same, with room to move it", room },
	},
	.sizes = { { SEQUENCES(4), SC(2) } },
};

START(every_page, .cpus = { "A" }, .pages = MMU_NR_PAGES)

CHECK_FAMILY(frames) = {
	TLB_FAMILY,
	.ops = { &op_batch, &op_map },
	.closing = { &op_end_batch },
	.starts = { { "every-page", "an open batch holds frames, until there are none",
		      every_page } },
	.sizes = { { SEQUENCES(2 * MMU_NR_PAGES), SC(1) } },
};

CHECK_FAMILY(ranges) = {
	TLB_FAMILY,
	.ops = { &op_unmap_range, &op_vunmap_range },
	.starts = { { "ranges", "a page anywhere in a range, on either side of the ceiling",
		      one_page, .covers = { "kernel_partial_flushes", "kernel_full_flushes" } } },
	.sizes = { { SEQUENCES(1), SC(2) } },
};

START(crowded, .cpus = { "A", "AB*" }, .pages = 2, .migration = true)

CHECK_FAMILY(slots) = {
	TLB_FAMILY,
	.ops = { &op_unmap, &op_vunmap, &op_reclaim, SWITCHES },
	.closing = { &op_switch },
	.starts = { { "last-slot", "a CPU has just taken its last ASID slot", crowded, .tasks = 1,
		      .covers = { "a freed mm" } } },
	.sizes = { { SEQUENCES(4), SC(2) } },
};
