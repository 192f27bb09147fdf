/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The TLB shootdown's invariants, for both variants, on "model/mmu" hardware.
 * Those about history are checked as things happen, from
 * tlb_invariants_start() on. Those about state are checked on request.
 */
#ifndef _INVARIANTS_TLB_H
#define _INVARIANTS_TLB_H

#include <linux/types.h>

struct mm_struct;

/*
 * Start watching, after env_boot() and with no flush in flight.
 *
 * A switching CPU leaves the old mm's mask before it loads CR3, and may walk a
 * freed table in between. Linux 6.12 has that window, so NO-FREED-WALK allows
 * it unless @strict_walks is set.
 */
void tlb_invariants_start(bool strict_walks);

/* At any moment, even in mid-operation. One CPU takes constant time. */
void tlb_check_cpu(unsigned int cpu);
void tlb_check_all_cpus(void);

/* At any moment: GEN-BOUNDED for every slot of @mm, loaded or not. */
void tlb_check_mm(const struct mm_struct *mm);

/* With no operation in flight and no IPI pending: the above for all CPUs, and PROGRESS. */
void tlb_check_quiescent(void);

#endif /* _INVARIANTS_TLB_H */
