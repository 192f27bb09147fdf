/* SPDX-License-Identifier: GPL-2.0-only */
/* Linux's own rbtree.h asks for this, and nothing in src/ does. */
#include <stddef.h>

#include <linux/types.h>
