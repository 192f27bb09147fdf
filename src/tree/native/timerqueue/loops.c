// SPDX-License-Identifier: GPL-2.0-only
/* bench/loops/timerqueue.c on the queue that a tree's hrtimers use. */
#include <linux/hrtimer.h>

#include <layer.h>

#if HAVE_timerqueue_linked_modify
#include <linux/timerqueue_linked.h>
#define QUEUE_ADAPTOR "../queue/linked.h"
#elif HAVE_timerqueue_linked_add
#include <kernel/time/hrtimer.c>

KEEP_INLINED(hrtimer_can_update_in_place);

/* Mainline's queue has no such call. This is the queue's part of remove_and_enqueue_same_base(). */
static __inlines_callees bool timerqueue_linked_modify(struct timerqueue_linked_head *head,
						       struct timerqueue_linked_node *node,
						       ktime_t expires)
{
	node->expires = expires;
	if (hrtimer_can_update_in_place(container_of(node, struct hrtimer, node), NULL, expires))
		return true;
	timerqueue_linked_del(head, node);
	timerqueue_linked_add(head, node);
	return false;
}

#define QUEUE_ADAPTOR "../queue/linked.h"
#else
#define QUEUE_ADAPTOR "../queue/plain.h"
#endif

#define calloc host_calloc
#define free   host_free

#include "../../../../bench/loops/timerqueue.c"
