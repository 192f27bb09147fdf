// SPDX-License-Identifier: GPL-2.0-only
/*
 * Most of a state never changes after the boot, and most of Linux's structures
 * stay zero. So an image holds only the chunks that have ever differed from the
 * first state that was saved:
 *
 *	number of chunks | those chunks, in the order first changed | each live stack, labelled
 *
 * Saving looks at every other chunk too, so no write is missed, whoever made it.
 * Chunks at the end that are as at first are left out. An image is thus the same
 * before and after more chunks come into use, and the search need not start again.
 */
#include <string.h>

#include <linux/compiler.h>

#include "explorer.h"

#define MAX_CHUNKS	(MAX_IMAGE_BYTES / CHUNK_BYTES)
#define CHUNKS_PER_LINE (LINE_BYTES / CHUNK_BYTES)

typedef u64 chunk_t __attribute__((vector_size(CHUNK_BYTES), aligned(8), may_alias));

/* Some chunks, with what each held at first. */
struct chunk_list {
	size_t count;
	u32 offsets[MAX_CHUNKS];
	chunk_t first[MAX_CHUNKS] __attribute__((aligned(LINE_BYTES)));
};

/* A chunk is in one of the three. Blank lines are most, and need nothing to compare with. */
static struct chunk_list changing, constant;
static u32 blank_lines[MAX_CHUNKS / CHUNKS_PER_LINE];
static size_t nr_blank_lines;

static bool has_line[MAX_IMAGE_BYTES / LINE_BYTES];
static bool has_first_state;

static chunk_t *chunk_at(u32 offset)
{
	return (chunk_t *)(check_state_start + offset);
}

static bool is_blank(const chunk_t *chunk)
{
	u64 any = 0;

	for (size_t i = 0; i < CHUNK_BYTES / sizeof(u64); i++)
		any |= (*chunk)[i];
	return !any;
}

static bool line_is_blank(u32 offset)
{
	chunk_t any = { 0 };

	for (size_t i = 0; i < CHUNKS_PER_LINE; i++)
		any |= chunk_at(offset)[i];
	return is_blank(&any);
}

static bool is_as_at_first(const struct chunk_list *list, size_t index)
{
	chunk_t difference = *chunk_at(list->offsets[index]) ^ list->first[index];

	return is_blank(&difference);
}

static void add_chunk(struct chunk_list *list, u32 offset, const chunk_t *first)
{
	list->offsets[list->count] = offset;
	list->first[list->count++] = *first;
}

static void check_fits(size_t bytes)
{
	if (bytes > MAX_IMAGE_BYTES)
		machine_give_up(ESCAPE_LIMIT, "the state is too large");
}

void state_add(const void *start, size_t size)
{
	size_t offset = (const char *)start - check_state_start;

	check_fits(offset + size + LINE_BYTES);
	for (size_t line = offset / LINE_BYTES; line * LINE_BYTES < offset + size; line++) {
		if (!has_line[line])
			blank_lines[nr_blank_lines++] = line * LINE_BYTES;
		has_line[line] = true;
	}
}

static noinline void move_changed_chunks(void)
{
	const chunk_t blank = { 0 };
	size_t count = nr_blank_lines;

	machine.lessons++;
	nr_blank_lines = 0;
	for (size_t i = 0; i < count; i++) {
		u32 line = blank_lines[i];

		if (line_is_blank(line)) {
			blank_lines[nr_blank_lines++] = line;
			continue;
		}
		for (u32 at = line; at < line + LINE_BYTES; at += CHUNK_BYTES)
			add_chunk(&constant, at, &blank);
	}

	count = constant.count;
	constant.count = 0;
	for (size_t i = 0; i < count; i++)
		add_chunk(is_as_at_first(&constant, i) ? &constant : &changing, constant.offsets[i],
			  &constant.first[i]);
}

static void find_changed_chunks(void)
{
	chunk_t any[CHUNKS_PER_LINE] = { 0 };

#pragma GCC unroll 4
	for (size_t i = 0; i < nr_blank_lines; i++) {
#pragma GCC unroll 4
		for (size_t n = 0; n < CHUNKS_PER_LINE; n++)
			any[n] |= chunk_at(blank_lines[i])[n];
	}
#pragma GCC unroll 4
	for (size_t n = 1; n < CHUNKS_PER_LINE; n++)
		any[0] |= any[n];
#pragma GCC unroll 4
	for (size_t i = 0; i < constant.count; i++)
		any[0] |= *chunk_at(constant.offsets[i]) ^ constant.first[i];
	if (!is_blank(&any[0]))
		move_changed_chunks();
}

static noinline void take_as_first_state(void)
{
	for (size_t i = 0; i < changing.count; i++)
		add_chunk(&constant, changing.offsets[i], chunk_at(changing.offsets[i]));
	changing.count = 0;
	has_first_state = true;
}

void state_save(struct image *image)
{
	chunk_t *chunks = (chunk_t *)&image->words[1];
	size_t count, size;

	find_changed_chunks();
	if (!has_first_state)
		take_as_first_state();
	for (count = changing.count; count && is_as_at_first(&changing, count - 1);)
		count--;
	image->words[0] = count;
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		chunks[i] = *chunk_at(changing.offsets[i]);

	size = sizeof(u64) + count * CHUNK_BYTES;
	for (unsigned int i = 0; i < machine.nr_contexts; i++) {
		size_t bytes = machine.contexts[i].stack_bytes;

		if (!bytes)
			continue;
		check_fits(size + sizeof(u64) + bytes);
		image->words[size / sizeof(u64)] = STACK_LABEL(i, bytes);
		size += sizeof(u64);
		memcpy((char *)image->words + size, stack_top(i) - bytes, bytes);
		size += bytes;
	}
	image->size = size;
}

void state_switch(const struct image *image)
{
	const chunk_t *chunks = (const chunk_t *)&image->words[1];
	size_t count = image->words[0], used = changing.count;
	const char *from = (const char *)&chunks[count];

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		*chunk_at(changing.offsets[i]) = chunks[i];
	for (size_t i = count; i < used; i++)
		*chunk_at(changing.offsets[i]) = changing.first[i];

	for (unsigned int i = 0; i < machine.nr_contexts; i++) {
		size_t bytes = machine.contexts[i].stack_bytes;

		if (!bytes)
			continue;
		memcpy(stack_top(i) - bytes, from + sizeof(u64), bytes);
		from += sizeof(u64) + bytes;
	}
}

void state_restore(const struct image *image)
{
	find_changed_chunks();
	state_switch(image);
}
