/* SPDX-License-Identifier: GPL-2.0-only */
/* In place of env/absent's. An mm is freed at the earliest, and idle CPUs add no states. */
#ifndef _CHECK_CID_TLB_FIELDS_H
#define _CHECK_CID_TLB_FIELDS_H

#define MMU_LAZY_TLB_REFCOUNT 0

#define MM_TLB_FIELDS
#define TASK_TLB_FIELDS

#endif /* _CHECK_CID_TLB_FIELDS_H */
