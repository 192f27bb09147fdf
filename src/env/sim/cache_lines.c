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

#define MIN_SLOTS 1024

/* Neighbouring lines get neighbouring slots, which spares the host's own caches. */
#define LINES_PER_RUN 4

struct line {
	uintptr_t number; /* 0 in a free slot */
	unsigned long *sharers; /* the other CPUs that hold it, if there ever were any */
	unsigned int owner; /* the last writer, or else the first reader */
	bool held;
	bool written;
	bool shared;
};

/* A hash table with linear probing. A line keeps its slot, since its memory will be used again. */
static struct line *lines;
static size_t nr_slots, nr_lines;

static void *zalloc_or_die(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		env_fatal("OUT-OF-MEMORY", "no memory to follow another cache line");
	return memory;
}

/* The slot that has this line, or else the free one for it. */
static struct line *find_line(uintptr_t number)
{
	size_t slot = (number / LINES_PER_RUN * 0x9e3779b97f4a7c15ULL >> 32) +
		      number % LINES_PER_RUN;

	for (;; slot++) {
		struct line *line = &lines[slot & (nr_slots - 1)];

		if (line->number == number || !line->number)
			return line;
	}
}

static void grow_table(void)
{
	size_t nr_old = nr_slots, nr_new = nr_old ? 2 * nr_old : MIN_SLOTS;
	struct line *old = lines;

	lines = zalloc_or_die(nr_new, sizeof(struct line));
	nr_slots = nr_new;
	for (size_t i = 0; i < nr_old; i++) {
		if (old[i].number)
			*find_line(old[i].number) = old[i];
	}
	free(old);
}

static struct line *get_line(uintptr_t number)
{
	struct line *line;

	if (nr_lines == nr_slots / 2)
		grow_table();
	line = find_line(number);
	if (!line->held) {
		nr_lines += !line->number;
		*line = (struct line){ .number = number, .owner = layer_cpu(), .held = true };
	}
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

/* Without this the counts would depend on which addresses malloc() hands out again. */
void sim_lines_forget(const void *ptr, size_t size)
{
	for (size_t offset = 0; nr_lines && offset < size; offset += SMP_CACHE_BYTES) {
		struct line *line = find_line(((uintptr_t)ptr + offset) / SMP_CACHE_BYTES);

		free(line->sharers);
		*line = (struct line){ .number = line->number };
	}
}

void sim_lines_reset(void)
{
	for (size_t i = 0; i < nr_slots; i++)
		free(lines[i].sharers);
	free(lines);
	lines = NULL;
	nr_slots = nr_lines = 0;
}
