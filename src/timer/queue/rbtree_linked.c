// SPDX-License-Identifier: GPL-2.0-only
/* Red-black trees whose nodes also form a list in sort order. */
#include <linux/export.h>
#include <linux/rbtree_linked.h>

/**
 * rb_erase_linked() - take a node out of its tree, and clear it
 * @node:	the node
 * @root:	the tree that holds it
 *
 * No key is read, so the caller may already have changed that of @node.
 *
 * Return: true if the tree still has nodes.
 */
bool rb_erase_linked(struct rb_node_linked *node, struct rb_root_linked *root)
{
	struct rb_node_linked *prev = node->prev, *next = node->next;

	if (next)
		next->prev = prev;
	if (prev)
		prev->next = next;
	else
		root->rb_leftmost = next;

	rb_erase(&node->node, &root->rb_root);
	RB_CLEAR_LINKED_NODE(node);
	return root->rb_leftmost;
}
EXPORT_SYMBOL_GPL(rb_erase_linked);
