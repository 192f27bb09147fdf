// SPDX-License-Identifier: GPL-2.0-only
/* The list and the index of a linked timer queue. The design is described in its header. */
#include <linux/export.h>
#include <linux/timerqueue_linked.h>

static __always_inline struct timerqueue_linked_node *index_entry(const struct rb_node *rb)
{
	return rb_entry_safe(rb, struct timerqueue_linked_node, rb);
}

/* Does a timer at @expires belong before the one at @link? The list's front stops it. */
static __always_inline bool passes(const struct timerqueue_linked_head *head, ktime_t expires,
				   const struct timerqueue_link *link)
{
	return link != &head->list && expires < timerqueue_link_entry(link)->expires;
}

/* The indexed timer that ends the run in which @expires belongs, or NULL for the last run. */
static __always_inline struct timerqueue_linked_node *find_run(
	const struct timerqueue_linked_head *head, ktime_t expires)
{
	struct rb_node *end = rb_first_cached(&head->index), *rb = head->index.rb_root.rb_node;

	/* Most timers are among the next to expire, or are periodic and the last. */
	if (!end || expires < index_entry(end)->expires)
		return index_entry(end);
	if (!passes(head, expires, head->list.prev))
		return NULL;

	end = NULL;
	do {
		struct rb_node *left = rb->rb_left, *right = rb->rb_right;
		ktime_t key = index_entry(rb)->expires;

		end = expires < key ? rb : end;
		/* The turns are hard to predict, and gcc would branch on a test with two uses. */
		OPTIMIZER_HIDE_VAR(key);
		rb = expires < key ? left : right;
	} while (rb);
	return index_entry(end);
}

/* The link that a new timer at @expires is to precede. It belongs in the run before @end. */
static __always_inline struct timerqueue_link *find_place(const struct timerqueue_linked_head *head,
							  const struct timerqueue_linked_node *end,
							  ktime_t expires)
{
	const struct timerqueue_link *next = end ? &end->link : &head->list;

	while (passes(head, expires, next->prev))
		next = next->prev;
	return (struct timerqueue_link *)next;
}

static __always_inline bool is_in_run(const struct timerqueue_linked_head *head,
				      const struct timerqueue_link *link)
{
	return link != &head->list && !timerqueue_link_entry(link)->indexed;
}

/* @node is in the run before @end, so its place in the tree needs no comparison. */
static void index_before(struct timerqueue_linked_head *head, struct timerqueue_linked_node *node,
			 struct timerqueue_linked_node *end)
{
	struct rb_node **link = end ? &end->rb.rb_left : &head->index.rb_root.rb_node;
	struct rb_node *parent = end ? &end->rb : NULL;
	bool leftmost = parent == rb_first_cached(&head->index);

	for (; *link; link = &parent->rb_right)
		parent = *link;
	rb_link_node(&node->rb, parent, link);
	rb_insert_color_cached(&node->rb, &head->index, leftmost);
	node->indexed = true;
}

/*
 * The bound @run of the run before @end has passed the limit. Index the timer in its
 * middle, unless removals have left it too short to have one.
 */
static noinline void split_run(struct timerqueue_linked_head *head,
			       struct timerqueue_linked_node *end, unsigned int *run)
{
	struct timerqueue_link *link = end ? end->link.prev : head->list.prev;

	for (*run = 0; is_in_run(head, link); link = link->prev, ++*run) {
		if (*run == TIMERQUEUE_MAX_RUN / 2) {
			timerqueue_link_entry(link)->run = TIMERQUEUE_MAX_RUN - *run;
			index_before(head, timerqueue_link_entry(link), end);
			return;
		}
	}
}

void __timerqueue_linked_insert(struct timerqueue_linked_head *head,
				struct timerqueue_linked_node *node)
{
	struct timerqueue_linked_node *end = find_run(head, node->expires);
	struct timerqueue_link *next = find_place(head, end, node->expires), *prev = next->prev;
	unsigned int *run = end ? &end->run : &head->run;

	node->link.prev = prev;
	node->link.next = next;
	prev->next = &node->link;
	next->prev = &node->link;
	if (++*run > TIMERQUEUE_MAX_RUN)
		split_run(head, end, run);
}
EXPORT_SYMBOL_GPL(__timerqueue_linked_insert);

/* The timer before @node takes its place in the tree, so two runs never merge. */
void __timerqueue_linked_unindex(struct timerqueue_linked_head *head,
				 struct timerqueue_linked_node *node)
{
	if (is_in_run(head, node->link.prev)) {
		struct timerqueue_linked_node *heir = timerqueue_link_entry(node->link.prev);

		rb_replace_node_cached(&node->rb, &heir->rb, &head->index);
		heir->run = node->run - 1;
		heir->indexed = true;
	} else {
		rb_erase_cached(&node->rb, &head->index);
	}
	node->indexed = false;
}
EXPORT_SYMBOL_GPL(__timerqueue_linked_unindex);

/* In the list, @node would come before the newest timer even if their expiries were equal. */
static __always_inline bool fits(const struct timerqueue_linked_head *head,
				 const struct timerqueue_linked_node *node)
{
	const struct timerqueue_link *next = node->link.next;

	if (next != &head->list && !passes(head, node->expires, next))
		return false;
	if (passes(head, node->expires, node->link.prev))
		return false;
	return !head->newest || head->newest->expires != node->expires;
}

/* Out of line, so that a restart in place saves no registers. Returns false. */
static noinline bool move_to_slot(struct timerqueue_linked_head *head,
				  struct timerqueue_linked_node *node)
{
	__timerqueue_linked_unlink(head, node);
	timerqueue_linked_add(head, node);
	return false;
}

/* @node is in the list, and holds its new expiry. */
bool __timerqueue_linked_modify(struct timerqueue_linked_head *head,
				struct timerqueue_linked_node *node)
{
	if (!fits(head, node))
		return move_to_slot(head, node);
	__timerqueue_linked_find_first(head, head->newest);
	return true;
}
EXPORT_SYMBOL_GPL(__timerqueue_linked_modify);

/**
 * timerqueue_linked_next() - the timer that expires after another
 * @head:	the queue, which is only read
 * @node:	a timer in it
 *
 * Only the step from the newest timer needs a search.
 *
 * Return: that timer, or NULL if @node is the last.
 */
struct timerqueue_linked_node *timerqueue_linked_next(const struct timerqueue_linked_head *head,
						      const struct timerqueue_linked_node *node)
{
	struct timerqueue_linked_node *newest = head->newest;
	const struct timerqueue_link *next;

	if (node == newest)
		next = find_place(head, find_run(head, node->expires), node->expires);
	else
		next = node->link.next;
	if (node == newest || (newest && newest->expires < node->expires))
		newest = NULL;
	return __timerqueue_linked_earlier(head, newest, next);
}
EXPORT_SYMBOL_GPL(timerqueue_linked_next);
