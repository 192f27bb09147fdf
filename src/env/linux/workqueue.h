/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_WORKQUEUE_H
#define _ENV_LINUX_WORKQUEUE_H

#include <linux/list.h>
#include <linux/workqueue_types.h>

static inline void INIT_WORK(struct work_struct *work, void (*func)(struct work_struct *))
{
	INIT_HLIST_NODE(&work->node);
	work->running = 0;
	work->func = func;
}

/* Both return whether the item's pending state changed. */
bool schedule_work(struct work_struct *work);
bool cancel_work_sync(struct work_struct *work);

/*
 * There are no worker threads: the driver runs an item in the current task,
 * when it sees fit. Returns false if none was pending.
 */
bool env_run_work(void);
bool env_work_pending(void);
void workqueue_init(void);

#endif /* _ENV_LINUX_WORKQUEUE_H */
