// SPDX-License-Identifier: GPL-2.0-only
/* Accesses out of bounds, reads of what was never written, and what only looks like them. */
#include <string.h>

#include <linux/slab.h>

#include "threads.h"

struct tables {
	int first[2];
	struct {
		int value;
	} slots[2];
	int last[2];
};

struct padded {
	char small;
	short medium;
	int number;
	char byte;
	long word;
	unsigned int flag : 1, other_flag : 1;
};

struct flexible {
	long count;
	long items[];
};

static struct tables tables, *some_tables = &tables;
static struct padded *object, copy;
static struct flexible *flexible;
static struct cpumask mask;
static DEFINE_PER_CPU(int, counter);
static int result, *end;
static long *last_item;

static const struct check_subsystem rules = { THREAD_RULES };

static void allocate(void)
{
	object = layer_poison(kzalloc_obj(struct padded), sizeof(*object));
	flexible = layer_alloc(sizeof(*flexible) + 2 * sizeof(long), "struct flexible");
}

/* The compiler must not know it. */
static noinline int number(int n)
{
	__asm__("" : "+r"(n));
	return n;
}

#define MEMORY(group, id, ...) \
	static void id(void)   \
	{                      \
		__VA_ARGS__;   \
	}                      \
	THREADS(id, group "/" #id, &rules, allocate(), id)

MEMORY("bounds", inner, result = some_tables->first[number(2)]);
MEMORY("bounds", negative, some_tables->last[number(-1)] = 1);
MEMORY("bounds", member, WRITE_ONCE(some_tables->slots[number(2)].value, 1));
MEMORY("bounds", trailing, some_tables->last[number(2)] = 1);
MEMORY("bounds", address, end = &some_tables->first[number(2)]; *end = 1);
MEMORY("bounds", once, WRITE_ONCE(some_tables->first[number(2)], 1));
MEMORY("bounds", heap, flexible->items[number(2)] = 1);
MEMORY("bounds", overlong, memset(flexible->items, 0, number(17)));
MEMORY("bounds", absent_cpu, per_cpu(counter, number(1)) = 1);
MEMORY("bounds", cpu_bit, cpumask_set_cpu(number(1), &mask));

static noinline void fill_but_word(struct padded *to)
{
	to->small = to->byte = 1;
	to->medium = 2;
	to->number = 3;
	to->flag = 1;
}

static noinline void fill(struct padded *to)
{
	fill_but_word(to);
	to->word = 4;
}

/* NOLINTBEGIN(clang-analyzer-core.*): these are the bugs that are to be found. */
static noinline void read_word(const struct padded *from)
{
	result = from->word == 4;
}

static noinline void read_byte(const struct padded *from)
{
	result = from->byte == 1;
}

static noinline void set_flags(struct padded *to, unsigned int flags)
{
	to->flag = flags;
	to->other_flag = flags >> 1;
}

static noinline void check_flags(const struct padded *from, unsigned int flags)
{
	WARN_ON_ONCE(from->flag != (flags & 1) || from->other_flag != flags >> 1);
}

static noinline void change_on_the_way(struct padded *to, const struct padded *from)
{
	struct padded local = *from;

	local.number++;
	local.word++;
	*to = local;
}

static noinline void point_if(int **pointer, bool wanted)
{
	if (wanted)
		*pointer = &result;
}

MEMORY("unwritten", field, fill_but_word(object); read_word(object));
MEMORY("unwritten", byte, read_byte(object));
MEMORY("unwritten", marked, result = READ_ONCE(object->number));
MEMORY("unwritten", copied, fill_but_word(object); copy = *object; read_word(&copy));
MEMORY("unwritten", on_stack, struct padded local; fill_but_word(&local); read_word(&local));
MEMORY("unwritten", byte_on_stack, struct padded local; set_flags(&local, 0); read_byte(&local));
MEMORY("unwritten", pointer, int *local; point_if(&local, number(0)); *local = 1);
/* NOLINTEND(clang-analyzer-core.*) */

static void read_in_setup(void)
{
	allocate();
	read_word(object);
}

THREADS(in_setup, "unwritten/in_setup", &rules, read_in_setup(), allocate);

MEMORY("sound", last_elements, some_tables->first[number(1)] = some_tables->last[number(1)];
       flexible->items[number(1)] = per_cpu(counter, number(0)); cpumask_set_cpu(number(0), &mask));
MEMORY("sound", only_pointers, end = &some_tables->last[ARRAY_SIZE(tables.last)];
       end = &end[number(-1)]; last_item = &flexible->items[number(2)];
       WRITE_ONCE(end, per_cpu_ptr(&counter, number(1))));
MEMORY("sound", heap_padding, fill(object); change_on_the_way(&copy, object); read_word(object));
MEMORY("sound", stack_padding, struct padded local; fill(&local); change_on_the_way(&copy, &local));
/* These are the lowest bits of the fills. */
MEMORY("sound", bit_fields, struct padded local; set_flags(&local, 2); check_flags(&local, 2);
       set_flags(object, 3); check_flags(object, 3));
MEMORY("sound", statistic, object->word++);
MEMORY("sound", same_byte, copy.byte = number(ENV_POISON); read_byte(&copy);
       copy.byte = number(0xfe); read_byte(&copy); copy.byte = number(0xaa); read_byte(&copy));
