// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the cache lines that would move between CPUs, with caches that never
 * evict. A transfer is a read of a line that another CPU wrote since this one
 * last had it, or a write to a line that another CPU holds. The first touch of
 * a line is not one.
 */
#include <stdlib.h>

#include <linux/cache.h>
#include <linux/cpumask.h>

#define MIN_BUCKETS 1024

struct line {
	struct line *next;
	uintptr_t number;
	unsigned int owner; /* the last writer, or else the first reader */
	bool written;
	unsigned long *sharers; /* the other CPUs that hold it, if there ever were any */
	bool shared;
};

static struct line **buckets;
static size_t nr_buckets, nr_lines;

static void *zalloc_or_die(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		env_fatal("OUT-OF-MEMORY", "no memory to follow another cache line");
	return memory;
}

static struct line **bucket_of(uintptr_t number)
{
	return &buckets[(number * 0x9e3779b97f4a7c15ULL >> 32) & (nr_buckets - 1)];
}

static void link_line(struct line *line)
{
	struct line **bucket = bucket_of(line->number);

	line->next = *bucket;
	*bucket = line;
}

static void grow_table(void)
{
	size_t nr_old = nr_buckets, nr_new = nr_old ? 2 * nr_old : MIN_BUCKETS;
	struct line **old = buckets;

	buckets = zalloc_or_die(nr_new, sizeof(struct line *));
	nr_buckets = nr_new;
	for (size_t i = 0; i < nr_old; i++) {
		for (struct line *line = old[i], *next; line; line = next) {
			next = line->next;
			link_line(line);
		}
	}
	free(old);
}

static struct line **find_line(uintptr_t number)
{
	struct line **link = bucket_of(number);

	while (*link && (*link)->number != number)
		link = &(*link)->next;
	return link;
}

static struct line *get_line(uintptr_t number)
{
	struct line *line;

	if (nr_lines == nr_buckets)
		grow_table();
	line = *find_line(number);
	if (line)
		return line;

	line = zalloc_or_die(1, sizeof(*line));
	line->number = number;
	line->owner = layer_cpu();
	link_line(line);
	nr_lines++;
	return line;
}

static bool write_moves_line(struct line *line, unsigned int cpu)
{
	bool moves = line->shared || line->owner != cpu;

	if (line->shared)
		bitmap_zero(line->sharers, nr_cpu_ids);
	line->shared = false;
	line->owner = cpu;
	line->written = true;
	return moves;
}

static bool read_moves_line(struct line *line, unsigned int cpu)
{
	if (line->owner == cpu)
		return false;
	if (!line->sharers)
		line->sharers = zalloc_or_die(BITS_TO_LONGS(nr_cpu_ids), sizeof(unsigned long));
	if (line->sharers[BIT_WORD(cpu)] & BIT_MASK(cpu))
		return false;

	__set_bit(cpu, line->sharers);
	line->shared = true;
	return line->written;
}

void sim_line_access(const volatile void *ptr, bool write)
{
	struct line *line = get_line((uintptr_t)ptr / SMP_CACHE_BYTES);

	if (write ? write_moves_line(line, layer_cpu()) : read_moves_line(line, layer_cpu()))
		sim_counters.costs[sim_account].line_transfers++;
}

static void unlink_line(struct line **link)
{
	struct line *line = *link;

	*link = line->next;
	free(line->sharers);
	free(line);
	nr_lines--;
}

/* Without this the counts would depend on which addresses malloc() hands out again. */
void sim_lines_forget(const void *ptr, size_t size)
{
	for (size_t offset = 0; nr_lines && offset < size; offset += SMP_CACHE_BYTES) {
		struct line **link = find_line(((uintptr_t)ptr + offset) / SMP_CACHE_BYTES);

		if (*link)
			unlink_line(link);
	}
}

void sim_lines_reset(void)
{
	for (size_t i = 0; i < nr_buckets; i++) {
		while (buckets[i])
			unlink_line(&buckets[i]);
	}
	free(buckets);
	buckets = NULL;
	nr_buckets = 0;
}
