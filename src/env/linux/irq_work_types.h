/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_IRQ_WORK_TYPES_H
#define _ENV_LINUX_IRQ_WORK_TYPES_H

#include <linux/types.h>

struct irq_work {
	struct llist_node node;
	atomic_t flags;
	void (*func)(struct irq_work *work);
};

#endif /* _ENV_LINUX_IRQ_WORK_TYPES_H */
