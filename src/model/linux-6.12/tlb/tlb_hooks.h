/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _BASELINE_TLB_HOOKS_H
#define _BASELINE_TLB_HOOKS_H

#include <tlb_common_hooks.h>

/* A waiter is pinned, which holds off hotplug, so nobody is using these csds. */
#define tlb_hook_cpu_dying(cpu) (leave_mm(), smpcfd_free_csds(cpu))

#endif /* _BASELINE_TLB_HOOKS_H */
