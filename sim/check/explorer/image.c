// SPDX-License-Identifier: GPL-2.0-only
/*
 * Most of Linux's structures stay zero, so an image holds only the chunks that
 * have ever been anything else:
 *
 *	number of chunks | those chunks, in the order first used | the live stacks
 *
 * Saving looks at every other chunk too, so no write is missed, whoever made it.
 * Zeroes at the end of the chunks are left out. An image is thus the same before
 * and after more chunks come into use, and the search need not start again.
 */
#include <string.h>

#include "explorer.h"

#define MAX_CHUNKS (MAX_IMAGE_BYTES / CHUNK_BYTES)

typedef u64 chunk_t __attribute__((vector_size(CHUNK_BYTES), aligned(8), may_alias));

/* Offsets into the state. The first nr_used are in use, and the others blank. */
static u32 offsets[MAX_CHUNKS];
static size_t nr_chunks, nr_used;

static chunk_t *chunk(size_t index)
{
	return (chunk_t *)(check_state_start + offsets[index]);
}

static bool is_blank(const chunk_t *words)
{
	return !((*words)[0] | (*words)[1] | (*words)[2] | (*words)[3]);
}

static void check_fits(size_t bytes)
{
	if (bytes > MAX_IMAGE_BYTES)
		machine_give_up(ESCAPE_LIMIT, "the state is too large");
}

static void add_carved_chunks(void)
{
	size_t size = state_fixed_size();

	check_fits(sizeof(u64) + size);
	for (; nr_chunks < size / CHUNK_BYTES; nr_chunks++)
		offsets[nr_chunks] = nr_chunks * CHUNK_BYTES;
}

static void find_used_chunks(void)
{
	chunk_t any = { 0 };

#pragma GCC unroll 8
	for (size_t i = nr_used; i < nr_chunks; i++)
		any |= *chunk(i);
	if (is_blank(&any))
		return;

	for (size_t i = nr_used; i < nr_chunks; i++) {
		u32 offset = offsets[i];

		if (is_blank(chunk(i)))
			continue;
		/* The blank ones stay in order, which the cache likes. */
		memmove(&offsets[nr_used + 1], &offsets[nr_used], (i - nr_used) * sizeof(offset));
		offsets[nr_used++] = offset;
	}
}

void state_save(struct image *image)
{
	chunk_t *chunks = (chunk_t *)&image->words[1];
	size_t count, size;

	add_carved_chunks();
	find_used_chunks();
	for (count = nr_used; count && is_blank(chunk(count - 1));)
		count--;
	image->words[0] = count;
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		chunks[i] = *chunk(i);

	size = sizeof(u64) + count * CHUNK_BYTES;
	for (unsigned int i = 0; i < machine.nr_contexts; i++) {
		size_t bytes = machine.contexts[i].stack_bytes;

		if (!bytes)
			continue;
		check_fits(size + bytes);
		memcpy((char *)image->words + size, stack_top(i) - bytes, bytes);
		size += bytes;
	}
	image->size = size;
}

void state_switch(const struct image *image)
{
	const chunk_t *chunks = (const chunk_t *)&image->words[1];
	size_t count = image->words[0], used = nr_used;
	const char *from = (const char *)&chunks[count];

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		*chunk(i) = chunks[i];
	for (size_t i = count; i < used; i++)
		*chunk(i) = (chunk_t){ 0 };

	for (unsigned int i = 0; i < machine.nr_contexts; i++) {
		size_t bytes = machine.contexts[i].stack_bytes;

		if (bytes)
			memcpy(stack_top(i) - bytes, from, bytes);
		from += bytes;
	}
}

void state_restore(const struct image *image)
{
	add_carved_chunks();
	find_used_chunks();
	state_switch(image);
}
