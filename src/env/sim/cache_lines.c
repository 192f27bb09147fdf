// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the cache lines that would move between CPUs, with caches that never
 * evict. A transfer is a read of a line that another CPU wrote since this one
 * last had it, or a write to a line that another CPU holds. The first touch of
 * a line is not one.
 */
#include <stdlib.h>
#include <string.h>

#include <linux/cache.h>
#include <linux/cpumask.h>
#include <linux/minmax.h>

#define MIN_SLOT_BITS 10U
#define PREFETCH_CPUS 8
#define GOLDEN_RATIO  0x9e3779b97f4a7c15ULL

/*
 * The CPUs that hold a line are a bitmap. One word of it is here: that of the
 * last writer, or else of the first reader. So up to BITS_PER_LONG CPUs, and for
 * a line that only one CPU uses, an access reads nothing else.
 */
struct line {
	uintptr_t number; /* 0 in a free slot */
	unsigned long holders; /* 0 until the first touch */
	unsigned long *others; /* the other words, if they were ever needed */
	unsigned int word;
	bool written;
	bool has_others;
};

/* A hash table with linear probing. A line stays in it, since its memory will be used again. */
static struct line no_lines[2], *lines = no_lines;
static unsigned int slot_bits = 1;
static size_t nr_lines;

u64 sim_recent[SIM_RECENT_SLOTS];

static void *zalloc_or_die(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		env_fatal("OUT-OF-MEMORY", "no memory to follow another cache line");
	return memory;
}

static size_t nr_slots(void)
{
	return (size_t)1 << slot_bits;
}

static struct line *home_slot(uintptr_t number)
{
	return &lines[number * GOLDEN_RATIO >> (64 - slot_bits)];
}

/* The slot that has this line, or else the free one for it. */
static struct line *find_line(uintptr_t number)
{
	struct line *line = home_slot(number);

	while (line->number != number && line->number) {
		if (++line == lines + nr_slots())
			line = lines;
	}
	return line;
}

static void grow_table(void)
{
	unsigned int bits = max(slot_bits + 1, MIN_SLOT_BITS);
	size_t nr_old = nr_slots();
	struct line *old = lines;

	lines = zalloc_or_die((size_t)1 << bits, sizeof(struct line));
	slot_bits = bits;
	for (size_t i = 0; i < nr_old; i++) {
		if (old[i].number)
			*find_line(old[i].number) = old[i];
	}
	if (old != no_lines)
		free(old);
}

/*
 * The line changes places with the one in its home slot, so that those in use
 * are found at the first probe. No slot between the two is free, so the other
 * can still be found.
 */
static struct line *bring_home(uintptr_t number)
{
	struct line *line, *home, found;

	if (!nr_lines || nr_lines == nr_slots() / 2)
		grow_table();
	line = find_line(number);
	home = home_slot(number);
	found = *line;
	nr_lines += !found.number;
	found.number = number;
	*line = *home;
	*home = found;
	return home;
}

static void count_transfer(bool moves)
{
	sim_counters.costs[sim_account].line_transfers += moves;
}

/* For a CPU that is in the line's own word of holders. */
static __always_inline void access_in_word(struct line *line, unsigned long cpu_bit, bool write)
{
	if (write) {
		count_transfer(line->holders & ~cpu_bit);
		line->holders = cpu_bit;
		line->written = true;
	} else if (!(line->holders & cpu_bit)) {
		count_transfer(line->written);
		line->holders |= cpu_bit;
	}
}

static void read_from_other_word(struct line *line, unsigned int cpu)
{
	if (!line->others)
		line->others = zalloc_or_die(BITS_TO_LONGS(nr_cpu_ids), sizeof(unsigned long));
	count_transfer(line->written & !(line->others[BIT_WORD(cpu)] & BIT_MASK(cpu)));
	__set_bit(cpu, line->others);
	line->has_others = true;
}

static void take_from_other_words(struct line *line, unsigned int cpu)
{
	count_transfer(true);
	if (line->has_others)
		bitmap_zero(line->others, nr_cpu_ids);
	line->has_others = false;
	line->word = BIT_WORD(cpu);
	line->holders = BIT_MASK(cpu);
	line->written = true;
}

static noinline void access_any_line(uintptr_t number, bool write)
{
	struct line *line = home_slot(number);
	unsigned int cpu = layer_cpu();

	if (line->number != number)
		line = bring_home(number);
	if (!line->holders)
		line->word = BIT_WORD(cpu);

	if (line->word == BIT_WORD(cpu) && !(write && line->has_others))
		access_in_word(line, BIT_MASK(cpu), write);
	else if (write)
		take_from_other_words(line, cpu);
	else
		read_from_other_word(line, cpu);
}

static __always_inline void access_line(const volatile void *ptr, bool write)
{
	uintptr_t number = (uintptr_t)ptr / SMP_CACHE_BYTES;
	struct line *line = home_slot(number);
	unsigned int cpu = layer_cpu();

	*sim_recent_slot(ptr) = sim_recent_tag(ptr);
	if (likely(line->number == number && line->word == BIT_WORD(cpu) &&
		   !(write && line->has_others)))
		access_in_word(line, BIT_MASK(cpu), write);
	else
		access_any_line(number, write);
}

/* A scan of per-CPU data comes to the later CPUs' copies next, which the host cannot foresee. */
void sim_line_read(const volatile void *ptr)
{
	const char *later = (const char *)ptr + PREFETCH_CPUS * PERCPU_UNIT_BYTES;

	__builtin_prefetch(home_slot((uintptr_t)later / SMP_CACHE_BYTES));
	__builtin_prefetch(later);
	access_line(ptr, false);
}

void sim_line_write(const volatile void *ptr)
{
	access_line(ptr, true);
}

/* Without this the counts would depend on which addresses malloc() hands out again. */
void sim_lines_forget(const void *ptr, size_t size)
{
	for (size_t offset = 0; nr_lines && offset < size; offset += SMP_CACHE_BYTES) {
		struct line *line = find_line(((uintptr_t)ptr + offset) / SMP_CACHE_BYTES);

		*sim_recent_slot(ptr + offset) = 0;
		free(line->others);
		*line = (struct line){ .number = line->number };
	}
}

void sim_lines_reset(void)
{
	for (size_t i = 0; i < nr_slots(); i++)
		free(lines[i].others);
	if (lines != no_lines)
		free(lines);
	lines = no_lines;
	slot_bits = 1;
	nr_lines = 0;
	memset(sim_recent, 0, sizeof(sim_recent));
}
