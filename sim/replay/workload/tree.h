/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An ordered set that can also find its first member with a small enough value,
 * which is what EEVDF asks of a runqueue. A tree is a pointer to its root, and
 * every operation is expected to take logarithmic time.
 */
#ifndef SCHEDLAB_WORKLOAD_TREE_H
#define SCHEDLAB_WORKLOAD_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The caller sets the first three, and keeps them as they are while the node is in a tree. */
struct tree_node {
	int64_t key;
	uint64_t serial; /* orders equal keys; no two nodes of a tree have the same */
	int64_t value;

	int64_t least_value; /* in this subtree */
	struct tree_node *left, *right;
};

#define node_entry(node, type, member) ((type *)((char *)(node)-offsetof(type, member)))

static inline bool tree_before(const struct tree_node *a, const struct tree_node *b)
{
	return a->key != b->key ? a->key < b->key : a->serial < b->serial;
}

void tree_insert(struct tree_node **root, struct tree_node *node);
void tree_erase(struct tree_node **root, struct tree_node *node);

/* These return NULL if there is no such node. */
struct tree_node *tree_first_from(struct tree_node *root, int64_t min_key);
struct tree_node *tree_first_within(struct tree_node *root, int64_t max_value);

#endif /* SCHEDLAB_WORKLOAD_TREE_H */
