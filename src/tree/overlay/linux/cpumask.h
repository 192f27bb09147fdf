/* SPDX-License-Identifier: GPL-2.0-only */
/* A mask has room for NR_CPUS here. In a kernel it may end at nr_cpu_ids. */
#ifndef _TREE_LINUX_CPUMASK_H
#define _TREE_LINUX_CPUMASK_H

#include_next <linux/cpumask.h>

#define cpumask_test_cpu(cpu, mask)	    cpumask_test_cpu(layer_checked_cpu(cpu), mask)
#define cpumask_set_cpu(cpu, mask)	    cpumask_set_cpu(layer_checked_cpu(cpu), mask)
#define cpumask_clear_cpu(cpu, mask)	    cpumask_clear_cpu(layer_checked_cpu(cpu), mask)
#define __cpumask_set_cpu(cpu, mask)	    __cpumask_set_cpu(layer_checked_cpu(cpu), mask)
#define __cpumask_clear_cpu(cpu, mask)	    __cpumask_clear_cpu(layer_checked_cpu(cpu), mask)
#define cpumask_test_and_set_cpu(cpu, mask) cpumask_test_and_set_cpu(layer_checked_cpu(cpu), mask)
#define cpumask_test_and_clear_cpu(cpu, mask) \
	cpumask_test_and_clear_cpu(layer_checked_cpu(cpu), mask)

#endif /* _TREE_LINUX_CPUMASK_H */
