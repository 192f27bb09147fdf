/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TLB_HOOKS_H
#define _TLB_HOOKS_H

#include <tlb_common_hooks.h>

/* The CPU keeps its csds: a task that left it may still be waiting on them (CSD-ALIVE). */
#define tlb_hook_cpu_dying(cpu) leave_mm()

#endif /* _TLB_HOOKS_H */
