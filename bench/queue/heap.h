/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A 4-ary heap with the keys in its array, all inline. It shows what is left to
 * gain: hrtimers cannot use it, since a start may neither allocate nor fail, and
 * the search for the next event walks the queue in order.
 */
#ifndef SCHEDLAB_BENCH_QUEUE_HEAP_H
#define SCHEDLAB_BENCH_QUEUE_HEAP_H

#include <stdlib.h>

#include <linux/compiler.h>
#include <linux/ktime.h>

#define HEAP_ARITY 4

struct queue_node {
	ktime_t expires;
	size_t index;
};

struct heap_slot {
	ktime_t expires;
	struct queue_node *node;
};

/* Unused slots hold KTIME_MAX, so that a parent always has four children to compare. */
struct queue_head {
	struct heap_slot *slots;
	size_t length;
};

#define queue_init(node)    ((void)(node))
#define queue_destroy(head) free((head)->slots)
#define queue_evict(head) \
	evict((head)->slots, ((head)->length + HEAP_ARITY) * sizeof(*(head)->slots))

static inline bool queue_create(struct queue_head *head, size_t capacity)
{
	capacity += HEAP_ARITY;
	head->length = 0;
	head->slots = calloc(capacity, sizeof(*head->slots));
	for (size_t i = 0; head->slots && i < capacity; i++)
		head->slots[i].expires = KTIME_MAX;
	return head->slots;
}

static __always_inline struct queue_node *queue_first(const struct queue_head *head)
{
	return head->slots[0].node;
}

static __always_inline void heap_put(struct heap_slot *slots, size_t at, struct heap_slot slot)
{
	slots[at] = slot;
	slot.node->index = at;
}

static __always_inline size_t heap_least_of_four(const struct heap_slot *slots, size_t at)
{
	size_t a = at + (slots[at + 1].expires < slots[at].expires);
	size_t b = at + 2 + (slots[at + 3].expires < slots[at + 2].expires);

	return a + ((b - a) & -(size_t)(slots[b].expires < slots[a].expires));
}

/* Slot @at is vacant. Move the vacancy up or down to where @slot belongs, and fill it. */
static __always_inline void heap_settle(struct queue_head *head, size_t at, struct heap_slot slot)
{
	size_t length = head->length, from = at;
	struct heap_slot *slots = head->slots;

	while (at && slot.expires < slots[(at - 1) / HEAP_ARITY].expires) {
		heap_put(slots, at, slots[(at - 1) / HEAP_ARITY]);
		at = (at - 1) / HEAP_ARITY;
	}
	while (at >= from && at * HEAP_ARITY + 1 < length) {
		size_t child = heap_least_of_four(slots, at * HEAP_ARITY + 1);

		if (slot.expires <= slots[child].expires)
			break;
		heap_put(slots, at, slots[child]);
		at = child;
	}
	heap_put(slots, at, slot);
}

static __always_inline void queue_add(struct queue_head *head, struct queue_node *node)
{
	heap_settle(head, head->length++, (struct heap_slot){ node->expires, node });
}

static __always_inline void queue_del(struct queue_head *head, struct queue_node *node)
{
	struct heap_slot last = head->slots[--head->length];

	head->slots[head->length] = (struct heap_slot){ KTIME_MAX, NULL };
	if (last.node != node)
		heap_settle(head, node->index, last);
}

static __always_inline bool queue_modify(struct queue_head *head, struct queue_node *node,
					 ktime_t expires)
{
	node->expires = expires;
	heap_settle(head, node->index, (struct heap_slot){ expires, node });
	return false;
}

#endif /* SCHEDLAB_BENCH_QUEUE_HEAP_H */
