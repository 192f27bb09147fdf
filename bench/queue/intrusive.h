/* SPDX-License-Identifier: GPL-2.0-only */
/* The loops' view of a Boost.Intrusive multiset, with its checks and its count turned off. */
#ifndef SCHEDLAB_BENCH_QUEUE_INTRUSIVE_H
#define SCHEDLAB_BENCH_QUEUE_INTRUSIVE_H

#include <cstdint>
#include <new>

#include <boost/intrusive/set.hpp>

namespace bi = boost::intrusive;

struct queue_node : bi::set_base_hook<bi::link_mode<bi::normal_link>> {
	int64_t expires;

	bool operator<(const queue_node &other) const
	{
		return expires < other.expires;
	}
};

struct queue_head : bi::multiset<queue_node, bi::constant_time_size<false>> {};

#define queue_create(head, capacity) (new (head) queue_head, true)
#define queue_destroy(head)	     (head)->~queue_head()
#define queue_init(node)	     new (node) queue_node()

static inline queue_node *queue_first(queue_head *head)
{
	return head->empty() ? nullptr : &*head->begin();
}

static inline void queue_add(queue_head *head, queue_node *node)
{
	head->insert(*node);
}

static inline void queue_del(queue_head *head, queue_node *node)
{
	head->erase(queue_head::s_iterator_to(*node));
}

/* The old place is the hint, which spares a timer that stays there the descent. */
static inline bool queue_modify(queue_head *head, queue_node *node, int64_t expires)
{
	auto hint = head->erase(queue_head::s_iterator_to(*node));

	node->expires = expires;
	head->insert(hint, *node);
	return false;
}

#define queue_modify_far queue_modify_far
static inline bool queue_modify_far(queue_head *head, queue_node *node, int64_t expires)
{
	queue_del(head, node);
	node->expires = expires;
	queue_add(head, node);
	return false;
}

#endif /* SCHEDLAB_BENCH_QUEUE_INTRUSIVE_H */
