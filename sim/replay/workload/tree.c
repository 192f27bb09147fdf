// SPDX-License-Identifier: GPL-2.0-only
/*
 * A treap: a search tree that is also a heap by a hash of the serial numbers,
 * and so has the shape of a tree that was filled in random order.
 */
#include <sys/param.h>

#include "tree.h"

static uint64_t priority(const struct tree_node *node)
{
	uint64_t bits = node->serial * 0x9e3779b97f4a7c15;

	return (bits ^ bits >> 32) * 0xbf58476d1ce4e5b9;
}

static int64_t least_value(const struct tree_node *root)
{
	return root ? root->least_value : INT64_MAX;
}

static void update(struct tree_node *node)
{
	node->least_value = MIN(node->value,
				MIN(least_value(node->left), least_value(node->right)));
}

/* Part @root into the nodes before @pivot and those after it. */
static void split(struct tree_node *root, const struct tree_node *pivot, struct tree_node **before,
		  struct tree_node **after)
{
	if (!root) {
		*before = *after = NULL;
		return;
	}
	if (tree_before(root, pivot)) {
		*before = root;
		split(root->right, pivot, &root->right, after);
	} else {
		*after = root;
		split(root->left, pivot, before, &root->left);
	}
	update(root);
}

static struct tree_node *join(struct tree_node *before, struct tree_node *after)
{
	if (!before || !after)
		return before ?: after;
	if (priority(before) > priority(after)) {
		before->right = join(before->right, after);
		update(before);
		return before;
	}
	after->left = join(before, after->left);
	update(after);
	return after;
}

void tree_insert(struct tree_node **root, struct tree_node *node)
{
	while (*root && priority(*root) > priority(node)) {
		struct tree_node *above = *root;

		above->least_value = MIN(above->least_value, node->value);
		root = tree_before(node, above) ? &above->left : &above->right;
	}
	split(*root, node, &node->left, &node->right);
	update(node);
	*root = node;
}

void tree_erase(struct tree_node **root, struct tree_node *node)
{
	struct tree_node *above = *root;

	if (above == node) {
		*root = join(node->left, node->right);
		return;
	}
	tree_erase(tree_before(node, above) ? &above->left : &above->right, node);
	if (above->least_value == node->value)
		update(above);
}

struct tree_node *tree_first_from(struct tree_node *root, int64_t min_key)
{
	struct tree_node *first = NULL;

	while (root) {
		if (root->key >= min_key) {
			first = root;
			root = root->left;
		} else {
			root = root->right;
		}
	}
	return first;
}

struct tree_node *tree_first_within(struct tree_node *root, int64_t max_value)
{
	while (root) {
		if (root->left && root->left->least_value <= max_value)
			root = root->left;
		else if (root->value <= max_value)
			break;
		else
			root = root->right;
	}
	return root;
}
