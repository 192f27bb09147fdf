/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_WORKQUEUE_TYPES_H
#define _ENV_LINUX_WORKQUEUE_TYPES_H

#include <linux/types.h>

struct work_struct {
	struct hlist_node node;
	unsigned int running;
	void (*func)(struct work_struct *work);
};

#endif /* _ENV_LINUX_WORKQUEUE_TYPES_H */
