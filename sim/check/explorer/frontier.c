// SPDX-License-Identifier: GPL-2.0-only
/*
 * The states that wait to be expanded. Each is stored as the words in which it
 * differs from the one before it, since neighbours in the queue are siblings:
 *
 *	size | 64 words' mask, those words | mask, words | ...
 */
#include <stdlib.h>

#include "search.h"

#define BLOCK_WORDS (1UL << 17)

struct block {
	struct block *next;
	size_t used;
	u64 words[BLOCK_WORDS];
};

static struct block *oldest, *newest;
static size_t read_at;
static struct image last_pushed;

static void drop_oldest_block(void)
{
	struct block *block = oldest;

	oldest = block->next;
	read_at = 0;
	free(block);
	limits_charge(-(ssize_t)sizeof(*block));
}

static void add_block(void)
{
	struct block *block;

	limits_charge(sizeof(*block));
	block = explorer_alloc(sizeof(*block));
	if (oldest)
		newest->next = block;
	else
		oldest = block;
	newest = block;
}

/* The first state is stored against @base, so frontier_pop() must start from a copy of it. */
void frontier_reset(const struct image *base)
{
	while (oldest)
		drop_oldest_block();
	last_pushed = *base;
}

void frontier_push(const u64 *words, size_t size)
{
	size_t count = size / sizeof(u64);
	u64 *out;

	if (!oldest || newest->used + 2 * count + 2 > BLOCK_WORDS)
		add_block();
	out = newest->words + newest->used;
	*out++ = size;

	for (size_t base = 0; base < count; base += 64) {
		size_t span = count - base < 64 ? count - base : 64;
		u64 *mask_at = out++, mask = 0;

		for (size_t i = 0; i < span; i++)
			mask |= (u64)(words[base + i] != last_pushed.words[base + i]) << i;
		for (*mask_at = mask; mask; mask &= mask - 1) {
			size_t at = base + __builtin_ctzll(mask);

			*out++ = last_pushed.words[at] = words[at];
		}
	}
	newest->used = out - newest->words;
}

/* @image holds the state that was popped last. */
bool frontier_pop(struct image *image)
{
	const u64 *in;

	if (oldest && read_at == oldest->used)
		drop_oldest_block();
	if (!oldest)
		return false;

	in = oldest->words + read_at;
	image->size = *in++;
	for (size_t base = 0; base < image->size / sizeof(u64); base += 64) {
		for (u64 mask = *in++; mask; mask &= mask - 1)
			image->words[base + __builtin_ctzll(mask)] = *in++;
	}
	read_at = in - oldest->words;
	return true;
}
