/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A queue of timers by expiry: a sorted list, with a red-black tree as its
 * index. A timer whose new expiry passes neither neighbour is changed in place.
 * You embed the nodes in your own structs, and nothing is allocated.
 *
 * A queue or a node is ready once it is zeroed. It must not move while it holds
 * a node, or is in a queue. Timers with equal expiries are in the order in
 * which they were last added or changed.
 *
 * Any number of queues can coexist, on any threads and beside a machine. Calls
 * that take a const queue may run together; any other needs the queue to itself.
 *
 * A function that returns int gives -EINVAL for a NULL pointer, and for a queue
 * or node that was copied while in use. One that returns a node gives NULL.
 */
#ifndef SCHEDLAB_TIMERQUEUE_H
#define SCHEDLAB_TIMERQUEUE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct schedlab_timerqueue {
	uint64_t opaque[8];
};

struct schedlab_timerqueue_node {
	uint64_t opaque[9];
};

/**
 * schedlab_timerqueue_add() - queue a timer, in O(log n)
 * @queue:	the queue
 * @node:	the timer
 * @expires:	its expiry, in a unit of your choice
 *
 * Return: 1 if it is now the first, 0 if not, or -EEXIST if it is in a queue.
 */
int schedlab_timerqueue_add(struct schedlab_timerqueue *queue,
			    struct schedlab_timerqueue_node *node, int64_t expires);

/**
 * schedlab_timerqueue_modify() - change the expiry of a queued timer
 * @queue:	the queue
 * @node:	the timer
 * @expires:	its new expiry
 *
 * Return: 1 if it stayed in place, in O(1), 0 if it moved, or -ENOENT if it is
 * not in @queue.
 */
int schedlab_timerqueue_modify(struct schedlab_timerqueue *queue,
			       struct schedlab_timerqueue_node *node, int64_t expires);

/**
 * schedlab_timerqueue_remove() - take a timer out, in O(log n)
 * @queue:	the queue
 * @node:	the timer
 *
 * Return: 0, or -ENOENT if it is not in @queue.
 */
int schedlab_timerqueue_remove(struct schedlab_timerqueue *queue,
			       struct schedlab_timerqueue_node *node);

/**
 * schedlab_timerqueue_expires() - read the expiry of a queued timer
 * @queue:	the queue
 * @node:	the timer
 * @expires:	where to store it
 *
 * Return: 0, or -ENOENT if it is not in @queue.
 */
int schedlab_timerqueue_expires(const struct schedlab_timerqueue *queue,
				const struct schedlab_timerqueue_node *node, int64_t *expires);

/**
 * schedlab_timerqueue_first() - the timer that expires first, in O(1)
 * @queue:	the queue
 *
 * Return: the timer, or NULL if there is none.
 */
struct schedlab_timerqueue_node *schedlab_timerqueue_first(const struct schedlab_timerqueue *queue);

/**
 * schedlab_timerqueue_next() - the timer after another, in O(1)
 * @queue:	the queue
 * @node:	a timer
 *
 * Return: the next, or NULL if @node is the last or is not in @queue.
 */
struct schedlab_timerqueue_node *schedlab_timerqueue_next(
	const struct schedlab_timerqueue *queue, const struct schedlab_timerqueue_node *node);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_TIMERQUEUE_H */
