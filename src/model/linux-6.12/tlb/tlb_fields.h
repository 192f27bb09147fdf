/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _BASELINE_TLB_FIELDS_H
#define _BASELINE_TLB_FIELDS_H

#include <tlb_common_fields.h>

#define TASK_TLB_FIELDS TASK_TLB_COMMON_FIELDS

#endif /* _BASELINE_TLB_FIELDS_H */
