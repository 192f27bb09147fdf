// SPDX-License-Identifier: GPL-2.0-only
/*
 * The cores of the states that wait to be expanded, oldest first. They come in
 * blocks, each of one depth and readable by itself, so that any process can take one.
 */
#include "search.h"

#define RELEASE_BYTES (2UL << 20)

static struct vector queue;
static size_t released; /* the position of the queue's first byte */
static size_t open_block;
static bool has_open_block;
static struct delta_coder writer;

void frontier_reset(void)
{
	vector_free(&queue);
	released = 0;
	has_open_block = false;
}

struct block *frontier_block(size_t position)
{
	return (struct block *)(queue.data + (position - released));
}

void frontier_end_block(void)
{
	has_open_block = false;
}

void frontier_push(const struct image *core)
{
	struct block *block;
	u16 *out;

	if (!has_open_block) {
		open_block = released + queue.used;
		*(struct block *)vector_push(&queue, sizeof(*block)) = (struct block){ 0 };
		delta_reset(&writer);
	}
	out = vector_push(&queue, DELTA_MAX_BYTES(core->size));
	queue.used = (char *)delta_encode(&writer, core, out) - queue.data;

	block = frontier_block(open_block);
	block->size = released + queue.used - open_block;
	has_open_block = ++block->count < BLOCK_STATES;
}

void frontier_release(size_t position)
{
	size_t bytes = (position - released) & -RELEASE_BYTES;

	if (bytes)
		vector_drop_front(&queue, bytes);
	released += bytes;
}
