// SPDX-License-Identifier: GPL-2.0-only
#include <linux/timerqueue_linked.h>

#include <queue_invariants.h>
#include <violation.h>

#define SORTED "queue-sorted"
#define LINKS  "links-match-tree"
#define RUNS   "short-runs"

#define BLACK_BIT 1UL

/* No balanced tree that fits in memory is deeper. */
#define MAX_DEPTH 128

/* An in-order walk, which trusts the child pointers only. A linked queue's list keeps pace. */
struct walk {
	const struct timerqueue_linked_head *linked;
	const struct timerqueue_link *link;
	struct queue_visitor *visitor;
	const struct rb_node *first, *last;
	int black_height; /* of the paths so far, or -1 */
};

static bool broken(const char *invariant, ktime_t expires, const char *what)
{
	env_violation(invariant, "the timer that expires at %lld %s", expires, what);
	return false;
}

static const struct timerqueue_linked_node *linked_node(const struct rb_node *rb)
{
	return container_of(rb, struct timerqueue_linked_node, rb);
}

static ktime_t key(const struct walk *walk, const struct rb_node *rb)
{
	if (walk->linked)
		return linked_node(rb)->expires;
	return container_of(rb, struct timerqueue_node, node)->expires;
}

static bool is_black(const struct rb_node *rb)
{
	return rb->__rb_parent_color & BLACK_BIT;
}

static bool visit(struct walk *walk, const struct rb_node *rb)
{
	if (walk->last && key(walk, rb) < key(walk, walk->last))
		return broken(SORTED, key(walk, rb), "is behind a later one");
	if (walk->visitor)
		walk->visitor->visit(walk->visitor, rb);
	walk->last = rb;
	return true;
}

static bool broken_links(const char *what)
{
	env_violation(LINKS, "%s", what);
	return false;
}

/* Follow the list up to @end, which is the next timer in the tree, or the head. */
static bool visit_run(struct walk *walk, const struct timerqueue_link *end, unsigned int bound)
{
	for (unsigned int length = 0;; length++) {
		const struct timerqueue_link *link = walk->link->next;

		if (!link || link->prev != walk->link)
			return broken_links("a timer in the list does not link back");
		walk->link = link;
		if (link == end) {
			if (length > bound || bound > TIMERQUEUE_MAX_RUN)
				env_violation(RUNS, "a run of %u has the bound %u", length, bound);
			return true;
		}
		if (link == &walk->linked->list || timerqueue_link_entry(link)->indexed)
			return broken_links("the list and the tree differ in their indexed timers");
		if (!visit(walk, &timerqueue_link_entry(link)->rb))
			return false;
	}
}

static bool visit_tree_node(struct walk *walk, const struct rb_node *rb)
{
	if (!walk->first)
		walk->first = rb;
	if (!walk->linked)
		return visit(walk, rb);
	if (!linked_node(rb)->indexed)
		return broken(LINKS, key(walk, rb), "is in the tree, and does not say so");
	return visit_run(walk, &linked_node(rb)->link, linked_node(rb)->run) && visit(walk, rb);
}

static bool end_path(struct walk *walk, const struct rb_node *leaf, int blacks)
{
	if (walk->black_height < 0)
		walk->black_height = blacks;
	return blacks == walk->black_height ||
	       broken(SORTED, key(walk, leaf), "ends a path of another black height");
}

static bool walk_subtree(struct walk *walk, const struct rb_node *rb, const struct rb_node *parent,
			 int depth, int blacks)
{
	if (!rb)
		return end_path(walk, parent, blacks);

	if ((rb->__rb_parent_color & ~BLACK_BIT) != (unsigned long)parent)
		return broken(SORTED, key(walk, rb), "has the wrong parent");
	if (!is_black(rb) && (!parent || !is_black(parent)))
		return broken(SORTED, key(walk, rb), "is red, with no black parent");
	if (depth > MAX_DEPTH || (rb->rb_left && rb->rb_left == rb->rb_right))
		return broken(SORTED, key(walk, rb), "is not in a balanced tree");

	blacks += is_black(rb);
	return walk_subtree(walk, rb->rb_left, rb, depth + 1, blacks) &&
	       visit_tree_node(walk, rb) && walk_subtree(walk, rb->rb_right, rb, depth + 1, blacks);
}

static bool walk_tree(struct walk *walk, const struct rb_root_cached *tree)
{
	const struct rb_node *root = tree->rb_root.rb_node;

	walk->black_height = -1;
	if (root && !walk_subtree(walk, root, NULL, 0, 0))
		return false;
	return tree->rb_leftmost == walk->first ||
	       broken_links("rb_leftmost is not the first node of its tree");
}

bool check_timerqueue(const struct timerqueue_head *head, struct queue_visitor *visitor)
{
	struct walk walk = { .visitor = visitor };

	return walk_tree(&walk, &head->rb_root);
}

bool check_timerqueue_linked(const struct timerqueue_linked_head *head,
			     struct queue_visitor *visitor)
{
	struct walk walk = { .linked = head, .link = &head->list, .visitor = visitor };
	const struct timerqueue_linked_node *newest = head->newest, *first = newest;

	if (!walk_tree(&walk, &head->index) || !visit_run(&walk, &head->list, head->run))
		return false;
	if (newest && (newest->link.next || newest->indexed))
		return broken(LINKS, newest->expires, "is the newest, and in the list too");
	if (newest && visitor)
		visitor->visit(visitor, &newest->rb);

	if (walk.last &&
	    (!newest || timerqueue_link_entry(head->list.next)->expires <= newest->expires))
		first = timerqueue_link_entry(head->list.next);
	if (head->first != first)
		env_violation(SORTED, "the queue does not begin with its earliest timer");
	return head->first == first;
}

bool check_timerqueue_linked_node(const struct timerqueue_linked_head *head,
				  const struct timerqueue_linked_node *node)
{
	const struct timerqueue_link *prev = node->link.prev, *next = node->link.next;

	if (!prev || !next)
		return !(prev || next || node->indexed) ||
		       broken(LINKS, node->expires, "has links, but is in no list");
	if (prev->next != &node->link || next->prev != &node->link)
		return broken(LINKS, node->expires, "has a neighbour that does not link back");
	if ((prev != &head->list && timerqueue_link_entry(prev)->expires > node->expires) ||
	    (next != &head->list && timerqueue_link_entry(next)->expires < node->expires))
		return broken(SORTED, node->expires, "has passed a neighbour");
	return true;
}
