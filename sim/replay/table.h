/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records of one size, each with a small number and, optionally, a key to find
 * it by. Numbers count from 1 and are used again. Records never move.
 */
#ifndef SCHEDLAB_TABLE_H
#define SCHEDLAB_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Four buckets for each record, so that a search seldom reads a record that it does not want. */
#define TABLE_SPARE_BITS 2

/* The first member of every record. */
struct table_entry {
	struct table_entry *next; /* in its bucket, or in the list of free records */
	uint64_t key;
	uint32_t number;
	bool has_key;
};

/* Starts zeroed, but for @record_size. */
struct table {
	size_t record_size;
	struct table_entry **records; /* by number, less one */
	struct table_entry **buckets;
	struct table_entry *free;
	uint32_t nr_records; /* the free ones too */
	uint32_t capacity; /* of @records */
};

/* Returns a zeroed record, or NULL if out of memory. @key must not be in use. */
void *table_add(struct table *table, uint64_t key);
void table_remove(struct table *table, struct table_entry *entry);

static inline struct table_entry **table_bucket(const struct table *table, uint64_t key)
{
	const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
	int bits = __builtin_ctz(table->capacity) + TABLE_SPARE_BITS;

	return &table->buckets[key * golden_ratio >> (64 - bits)];
}

static inline void *table_find(const struct table *table, uint64_t key)
{
	struct table_entry *entry = table->capacity ? *table_bucket(table, key) : NULL;

	while (entry && entry->key != key)
		entry = entry->next;
	return entry;
}

/* Are @limit records in use? Only for a table that is never let grow beyond that. */
static inline bool table_is_full(const struct table *table, uint32_t limit)
{
	return !table->free && table->nr_records >= limit;
}

static inline void *table_at(const struct table *table, uint32_t number)
{
	return table->records[number - 1];
}

/* The record keeps its number, but its key is free for another. */
void table_drop_key(struct table *table, struct table_entry *entry);
void table_set_key(struct table *table, struct table_entry *entry, uint64_t key);

/* Free every record. The table can be used again. */
void table_clear(struct table *table);

#endif /* SCHEDLAB_TABLE_H */
