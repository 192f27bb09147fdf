/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TLB_FIELDS_H
#define _TLB_FIELDS_H

#include <tlb_common_fields.h>

/* The series adds the CPUs that a task is waiting for. */
#define TASK_TLB_FIELDS        \
	TASK_TLB_COMMON_FIELDS \
	cpumask_t ipi_mask;

#endif /* _TLB_FIELDS_H */
