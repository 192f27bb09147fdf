// SPDX-License-Identifier: GPL-2.0-only
/*
 * Does the compiler announce every kind of plain access? Each construct runs
 * beside a marked access to the last bytes that it touches, and must race with it.
 */
#include <string.h>

#include "threads.h"

#define WORDS 12

struct record {
	int words[WORDS];
};

static struct record source, target;
static int sum;

static union {
	u64 whole;
	u32 halves[2];
	struct {
		u32 low, first_bits : 3, second_bits : 5;
	};
	unsigned long map[1];
} word;

static const struct check_subsystem rules = { THREAD_RULES };

#define PROBE(group, id, rival, statement) \
	static void id##_probe(void)       \
	{                                  \
		statement;                 \
	}                                  \
	THREADS(id, group "/" #id, &rules, , id##_probe, rival)

static void read_target(void)
{
	(void)READ_ONCE(target.words[WORDS - 1]);
}

static void write_source(void)
{
	WRITE_ONCE(source.words[WORDS - 1], 1);
}

static void read_upper_half(void)
{
	(void)READ_ONCE(word.halves[1]);
}

static void clear_target(void)
{
	for (int i = 0; i < WORDS; i++)
		target.words[i] = 0;
}

static void lend_and_write(int **lent)
{
	int local = 0;

	smp_store_release(lent, &local);
	local = 1;
	while (READ_ONCE(*lent))
		cpu_relax();
}

static int *lent_local;

static void read_lent(void)
{
	while (!smp_load_acquire(&lent_local))
		cpu_relax();
	(void)READ_ONCE(*READ_ONCE(lent_local));
	WRITE_ONCE(lent_local, NULL);
}

PROBE("races", increment, read_target, target.words[WORDS - 1]++);
PROBE("races", bit_field, read_upper_half, word.second_bits = 1);
PROBE("races", set_bit, read_upper_half, __set_bit(0, word.map));
PROBE("races", wider_store, read_upper_half, word.whole = 1);
PROBE("races", memset, read_target, memset(&target, 0, sizeof(target)));
PROBE("races", memcpy_to, read_target, memcpy(&target, &source, sizeof(target)));
PROBE("races", memcpy_from, write_source, memcpy(&target, &source, sizeof(target)));
PROBE("races", memmove, read_target, memmove(&target.words[1], &target, sizeof(target) - 4));
PROBE("races", struct_copy_to, read_target, target = source);
PROBE("races", struct_copy_from, write_source, target = source);
PROBE("races", struct_clear, read_target, target = (struct record){ 0 });
PROBE("races", clearing_loop, read_target, clear_target());
PROBE("races", plain_spin, write_source, while (!source.words[WORDS - 1]) cpu_relax());
PROBE("races", stack, read_lent, lend_and_write(&lent_local));

PROBE("apart", other_half, read_upper_half, word.halves[0] = 1);
PROBE("apart", shorter_memset, read_target, memset(&target, 0, sizeof(target) - 4));
PROBE("apart", two_readers, read_target, source = target);

static void read_lower_half(void)
{
	(void)READ_ONCE(word.halves[0]);
}

PROBE("mixed", same_start, read_lower_half, WRITE_ONCE(word.whole, 1));
PROBE("mixed", other_start, read_upper_half, WRITE_ONCE(word.whole, 1));

static void read_then_write(void)
{
	sum++;
}

static void read_twice(void)
{
	int first = source.words[0];

	sum = first + source.words[0];
}

THREADS(read_then_write, "steps/read_then_write", &rules, , read_then_write);
THREADS(read_twice, "steps/read_twice", &rules, , read_twice);
