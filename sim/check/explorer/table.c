// SPDX-License-Identifier: GPL-2.0-only
/* A hash table of numbers, and a pool that keeps equal runs of words once. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <string.h>

#include "search.h"

#define MIN_SLOTS (1U << 10)

static size_t nr_slots(const struct table *table)
{
	return table->slots.used / sizeof(struct slot);
}

/* The tag's high bits choose the slot, so growing reads and writes in order. */
struct slot *table_first(const struct table *table, u32 tag)
{
	return (struct slot *)table->slots.data + ((u64)tag * nr_slots(table) >> 32);
}

struct slot *table_next(const struct table *table, struct slot *slot)
{
	struct slot *slots = (struct slot *)table->slots.data;

	return ++slot < slots + nr_slots(table) ? slot : slots;
}

void table_reset(struct table *table)
{
	vector_free(&table->slots);
	vector_push(&table->slots, MIN_SLOTS * sizeof(struct slot));
	table->count = 0;
}

static void grow(struct table *table)
{
	const struct slot *old = (const struct slot *)table->slots.data;
	struct table grown = { .count = table->count };

	vector_push(&grown.slots, 2 * table->slots.used);
	for (size_t i = 0; i < nr_slots(table); i++) {
		struct slot *slot = table_first(&grown, old[i].tag);

		if (!old[i].value)
			continue;
		while (slot->value)
			slot = table_next(&grown, slot);
		*slot = old[i];
	}
	vector_free(&table->slots);
	*table = grown;
}

void table_fill(struct table *table, struct slot *free_slot, u32 tag, u32 value)
{
	*free_slot = (struct slot){ value, tag };
	if (++table->count > nr_slots(table) / 4 * 3 && nr_slots(table) <= UINT32_MAX)
		grow(table);
}

void pool_reset(struct pool *pool)
{
	table_reset(&pool->table);
	vector_free(&pool->words);
	/* No number is zero. */
	vector_push(&pool->words, sizeof(u64));
}

u32 pool_intern(struct pool *pool, const void *data, size_t size)
{
	u32 tag = XXH3_64bits(data, size);
	size_t number = pool->words.used / sizeof(u64);
	struct slot *slot = table_first(&pool->table, tag);

	for (; slot->value; slot = table_next(&pool->table, slot)) {
		if (slot->tag == tag && slot->value * sizeof(u64) + size <= pool->words.used &&
		    memcmp(pool_get(pool, slot->value), data, size) == 0)
			return slot->value;
	}
	if (number > UINT32_MAX)
		machine_give_up(ESCAPE_LIMIT, "the states have too many different parts");
	memcpy(vector_push(&pool->words, size), data, size);
	table_fill(&pool->table, slot, tag, number);
	return number;
}
