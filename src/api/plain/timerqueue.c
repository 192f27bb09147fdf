// SPDX-License-Identifier: GPL-2.0-only
/*
 * The linked timerqueue behind opaque structs, with the checks that a kernel leaves out.
 * A change says whether the timer passed another, and a step of a walk takes no search.
 * Both need every timer in the list, so each call settles the queue.
 */
#include <errno.h>

#include <linux/timerqueue_linked.h>

#include <schedlab/timerqueue.h>

/* In both, @self is set while the struct is in use, and tells it from a copy. */
struct queue {
	struct timerqueue_linked_head head;
	const struct queue *self;
};

struct timer {
	struct timerqueue_linked_node node;
	const struct timer *self;
	const struct queue *queue;
};

_Static_assert(sizeof(struct queue) <= sizeof(struct schedlab_timerqueue), "the size is fixed");
_Static_assert(sizeof(struct timer) <= sizeof(struct schedlab_timerqueue_node),
	       "the size is fixed");

static struct queue *to_queue(const struct schedlab_timerqueue *opaque)
{
	struct queue *queue = (struct queue *)opaque;

	return queue && (!queue->self || queue->self == queue) ? queue : NULL;
}

static struct timer *to_timer(const struct schedlab_timerqueue_node *opaque)
{
	struct timer *timer = (struct timer *)opaque;

	return timer && (!timer->self || timer->self == timer) ? timer : NULL;
}

static struct schedlab_timerqueue_node *to_opaque(struct timerqueue_linked_node *node)
{
	return (struct schedlab_timerqueue_node *)node;
}

static int check_queued(const struct queue *queue, const struct timer *timer)
{
	if (!queue || !timer)
		return -EINVAL;
	return timer->queue == queue ? 0 : -ENOENT;
}

static int settled(struct queue *queue, bool result)
{
	timerqueue_linked_settle(&queue->head);
	return result;
}

int schedlab_timerqueue_add(struct schedlab_timerqueue *queue,
			    struct schedlab_timerqueue_node *node, int64_t expires)
{
	struct queue *q = to_queue(queue);
	struct timer *timer = to_timer(node);

	if (!q || !timer)
		return -EINVAL;
	if (timer->queue)
		return -EEXIST;

	if (!q->self)
		timerqueue_linked_init_head(&q->head);
	q->self = q;
	timer->self = timer;
	timer->queue = q;
	timerqueue_linked_init(&timer->node);
	timer->node.expires = expires;
	return settled(q, timerqueue_linked_add(&q->head, &timer->node));
}

int schedlab_timerqueue_modify(struct schedlab_timerqueue *queue,
			       struct schedlab_timerqueue_node *node, int64_t expires)
{
	struct queue *q = to_queue(queue);
	struct timer *timer = to_timer(node);
	int err = check_queued(q, timer);

	return err ?: settled(q, timerqueue_linked_modify(&q->head, &timer->node, expires));
}

int schedlab_timerqueue_remove(struct schedlab_timerqueue *queue,
			       struct schedlab_timerqueue_node *node)
{
	struct queue *q = to_queue(queue);
	struct timer *timer = to_timer(node);
	int err = check_queued(q, timer);

	if (err)
		return err;

	if (!timerqueue_linked_del(&q->head, &timer->node))
		q->self = NULL;
	timer->self = NULL;
	timer->queue = NULL;
	return 0;
}

int schedlab_timerqueue_expires(const struct schedlab_timerqueue *queue,
				const struct schedlab_timerqueue_node *node, int64_t *expires)
{
	const struct timer *timer = to_timer(node);
	int err = expires ? check_queued(to_queue(queue), timer) : -EINVAL;

	if (!err)
		*expires = timer->node.expires;
	return err;
}

struct schedlab_timerqueue_node *schedlab_timerqueue_first(const struct schedlab_timerqueue *queue)
{
	const struct queue *q = to_queue(queue);

	return q ? to_opaque(timerqueue_linked_first(&q->head)) : NULL;
}

struct schedlab_timerqueue_node *schedlab_timerqueue_next(
	const struct schedlab_timerqueue *queue, const struct schedlab_timerqueue_node *node)
{
	const struct queue *q = to_queue(queue);
	const struct timer *timer = to_timer(node);

	return check_queued(q, timer) ? NULL :
					to_opaque(timerqueue_linked_next(&q->head, &timer->node));
}
