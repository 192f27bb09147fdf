/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The trace points of a TLB flush, for rules that are about history. A build
 * without LAYER_DEBUG has neither the calls nor the observer's fields.
 */
#ifndef _ENV_TLB_OBSERVER_H
#define _ENV_TLB_OBSERVER_H

#include <linux/compiler.h>

struct __call_single_data;
struct flush_tlb_info;
struct mm_struct;

/* Each member is optional. */
struct tlb_observer {
	/* The initiator. flush_begin() has the caller's arguments, or no mm and no range. */
	void (*flush_begin)(struct mm_struct *mm, unsigned long start, unsigned long end,
			    unsigned int stride_shift, bool freed_tables);
	/* No other CPU may take a step between the increment and this call. */
	void (*new_generation)(struct mm_struct *mm, u64 gen);
	void (*described)(const struct flush_tlb_info *info);
	void (*flush_end)(void);

	/* A call to many CPUs. */
	void (*call_begin)(void (*func)(void *info), void *info);
	void (*csd_queue)(struct __call_single_data *csd);
	void (*call_wait)(void);
	void (*call_end)(void);
	void (*csds_allocated)(unsigned int cpu);
	void (*csds_freed)(unsigned int cpu);

	/* A target. */
	void (*csd_taken)(struct __call_single_data *csd);
	void (*csd_func_done)(void);
	void (*csd_unlock)(struct __call_single_data *csd);
	void (*handler_begin)(const struct flush_tlb_info *info);
	void (*handler_end)(void);
	void (*switch_begin)(void);
	void (*switch_end)(void);

	/* Memory management. @rights is PTE_PRESENT or PTE_WRITE. */
	void (*rights_revoked)(struct mm_struct *mm, unsigned int page, unsigned int rights);
	void (*frame_freed)(struct mm_struct *mm, unsigned int frame);
	void (*mm_freed)(struct mm_struct *mm);
};

/* NULL after boot. */
extern const struct tlb_observer *tlb_observer;

#define tlb_observe(point, ...)                                         \
	do {                                                            \
		if (LAYER_DEBUG && tlb_observer && tlb_observer->point) \
			tlb_observer->point(__VA_ARGS__);               \
	} while (0)

/* The observer's notes on a task's flush. All zero between flushes. */
struct flush_watch {
	struct mm_struct *mm;
	const struct flush_tlb_info *info;
	void (*call_func)(void *info);
	void *call_info;
	u64 gen;
	u64 info_digest;
	u16 unfinished; /* requests queued whose function has not returned */
	u16 csd_cpu; /* one more than the CPU whose csds are in use */
	u8 covered; /* the cached entries that the flush must remove */
	bool freed_tables;
};

#if LAYER_DEBUG
#define TLB_OBSERVER_FIELD(declaration) declaration;
#else
#define TLB_OBSERVER_FIELD(declaration)
#endif

#endif /* _ENV_TLB_OBSERVER_H */
