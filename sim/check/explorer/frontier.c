// SPDX-License-Identifier: GPL-2.0-only
/*
 * The states that wait to be expanded. Each is stored as the words in which it
 * differs from the one before it, since neighbours in the queue are siblings:
 *
 *	size | 64 words' mask, those words | mask, words | ...
 */
#include <stdlib.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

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

/* A bit for each of the first @count words, at most 64, in which @a and @b differ. */
static u64 differing_words(const u64 *a, const u64 *b, size_t count)
{
	u64 same = 0;
	size_t i = 0;

#ifdef __AVX2__
	for (; i + 4 <= count; i += 4) {
		__m256i equal = _mm256_cmpeq_epi64(_mm256_loadu_si256((const void *)(a + i)),
						   _mm256_loadu_si256((const void *)(b + i)));

		same |= (u64)_mm256_movemask_pd(_mm256_castsi256_pd(equal)) << i;
	}
#endif
	for (; i < count; i++)
		same |= (u64)(a[i] == b[i]) << i;
	return ~same & ~0ULL >> (64 - count);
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
		u64 mask = differing_words(words + base, last_pushed.words + base, span);

		for (*out++ = mask; mask; mask &= mask - 1) {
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
