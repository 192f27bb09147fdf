// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "table.h"

#define MIN_CAPACITY 64

static void link_entry(struct table *table, struct table_entry *entry)
{
	struct table_entry **bucket = table_bucket(table, entry->key);

	entry->next = *bucket;
	*bucket = entry;
}

static bool grow(struct table *table)
{
	uint32_t capacity = table->capacity ? 2 * table->capacity : MIN_CAPACITY;
	struct table_entry **records, **buckets;

	if (!capacity)
		return false;
	records = reallocarray(table->records, capacity, sizeof(struct table_entry *));
	if (!records)
		return false;
	table->records = records;
	buckets = calloc((size_t)capacity << TABLE_SPARE_BITS, sizeof(struct table_entry *));
	if (!buckets)
		return false;

	free(table->buckets);
	table->buckets = buckets;
	table->capacity = capacity;
	for (uint32_t i = 0; i < table->nr_records; i++) {
		if (records[i]->has_key)
			link_entry(table, records[i]);
	}
	return true;
}

static struct table_entry *take_record(struct table *table)
{
	struct table_entry *entry = table->free;

	if (entry) {
		table->free = entry->next;
		memset(entry + 1, 0, table->record_size - sizeof(*entry));
		return entry;
	}
	if (table->nr_records == table->capacity && !grow(table))
		return NULL;
	entry = calloc(1, table->record_size);
	if (!entry)
		return NULL;
	table->records[table->nr_records++] = entry;
	entry->number = table->nr_records;
	return entry;
}

void *table_add(struct table *table, uint64_t key)
{
	struct table_entry *entry = take_record(table);

	if (entry)
		table_set_key(table, entry, key);
	return entry;
}

void table_remove(struct table *table, struct table_entry *entry)
{
	table_drop_key(table, entry);
	entry->next = table->free;
	table->free = entry;
}

void table_drop_key(struct table *table, struct table_entry *entry)
{
	struct table_entry **link = table_bucket(table, entry->key);

	if (!entry->has_key)
		return;
	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
	entry->has_key = false;
}

void table_set_key(struct table *table, struct table_entry *entry, uint64_t key)
{
	table_drop_key(table, entry);
	entry->key = key;
	entry->has_key = true;
	link_entry(table, entry);
}

void table_clear(struct table *table)
{
	for (uint32_t i = 0; i < table->nr_records; i++)
		free(table->records[i]);
	free(table->records);
	free(table->buckets);
	*table = (struct table){ .record_size = table->record_size };
}
