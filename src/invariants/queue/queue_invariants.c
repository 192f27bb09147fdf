// SPDX-License-Identifier: GPL-2.0-only
#include <linux/container_of.h>

#include <queue_invariants.h>
#include <violation.h>

#define SORTED "queue-sorted"
#define LINKS  "links-match-tree"

#define BLACK_BIT 1UL

/* No balanced tree that fits in memory is deeper. */
#define MAX_DEPTH 128

/* An in-order walk, which trusts the child pointers only. */
struct walk {
	bool linked;
	const struct rb_node *first, *last;
	int black_height; /* of the paths so far, or -1 */
};

static bool broken(const char *invariant, ktime_t expires, const char *what)
{
	env_violation(invariant, "the timer that expires at %lld %s", expires, what);
	return false;
}

static const struct rb_node_linked *links_of(const struct rb_node *rb)
{
	return rb ? container_of(rb, struct rb_node_linked, node) : NULL;
}

static ktime_t linked_key(const struct rb_node_linked *links)
{
	return container_of(links, struct timerqueue_linked_node, node)->expires;
}

static ktime_t key(const struct walk *walk, const struct rb_node *rb)
{
	if (walk->linked)
		return linked_key(links_of(rb));
	return container_of(rb, struct timerqueue_node, node)->expires;
}

static bool is_black(const struct rb_node *rb)
{
	return rb->__rb_parent_color & BLACK_BIT;
}

static bool visit(struct walk *walk, const struct rb_node *rb)
{
	const struct rb_node *last = walk->last;

	if (last && key(walk, rb) < key(walk, last))
		return broken(SORTED, key(walk, rb), "is behind a later one");
	if (walk->linked && links_of(rb)->prev != links_of(last))
		return broken(LINKS, key(walk, rb), "has the wrong prev");
	if (walk->linked && last && links_of(last)->next != links_of(rb))
		return broken(LINKS, key(walk, last), "has the wrong next");

	if (!last)
		walk->first = rb;
	walk->last = rb;
	return true;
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
	return walk_subtree(walk, rb->rb_left, rb, depth + 1, blacks) && visit(walk, rb) &&
	       walk_subtree(walk, rb->rb_right, rb, depth + 1, blacks);
}

static bool check_tree(const struct rb_root *root, const struct rb_node *leftmost, bool linked)
{
	struct walk walk = { .linked = linked, .black_height = -1 };

	if (root->rb_node && !walk_subtree(&walk, root->rb_node, NULL, 0, 0))
		return false;
	if (leftmost != walk.first) {
		env_violation(LINKS, "rb_leftmost is not the first node of its tree");
		return false;
	}
	if (linked && walk.last && links_of(walk.last)->next)
		return broken(LINKS, key(&walk, walk.last), "is the last, but has a next");
	return true;
}

bool check_timerqueue(const struct timerqueue_head *head)
{
	return check_tree(&head->rb_root.rb_root, head->rb_root.rb_leftmost, false);
}

bool check_timerqueue_linked(const struct timerqueue_linked_head *head)
{
	const struct rb_node_linked *leftmost = head->rb_root.rb_leftmost;

	return check_tree(&head->rb_root.rb_root, leftmost ? &leftmost->node : NULL, true);
}

bool check_timerqueue_linked_node(const struct timerqueue_linked_node *node)
{
	const struct rb_node_linked *self = &node->node, *prev = self->prev, *next = self->next;
	bool queued = self->node.__rb_parent_color != (unsigned long)&self->node;

	if (!queued && (prev || next))
		return broken(LINKS, node->expires, "has links, but is in no tree");
	if ((prev && prev->next != self) || (next && next->prev != self))
		return broken(LINKS, node->expires, "has a neighbour that does not link back");
	if ((prev && linked_key(prev) > node->expires) ||
	    (next && linked_key(next) < node->expires))
		return broken(SORTED, node->expires, "has passed a neighbour");
	return true;
}
