/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where a driver of random operations gets its choices: from a seed in a test,
 * or from the input of a fuzzer.
 */
#ifndef TEST_CHOICES_H
#define TEST_CHOICES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct choices {
	bool seeded;
	uint64_t state;
	const uint8_t *bytes;
	size_t nr_bytes;
};

static inline struct choices choices_from_seed(uint64_t seed)
{
	struct choices choices = { true, seed, NULL, 0 };

	return choices;
}

static inline struct choices choices_from_bytes(const uint8_t *bytes, size_t nr_bytes)
{
	struct choices choices = { false, 0, bytes, nr_bytes };

	return choices;
}

/* A seed never runs out. Once the bytes have, every choice is 0. */
static inline bool choices_left(const struct choices *choices)
{
	return choices->seeded || choices->nr_bytes;
}

/* Vigna's SplitMix64, for which seeds that are close are as good as any. */
static inline uint64_t choices_draw(struct choices *choices)
{
	uint64_t mixed = choices->state += 0x9e3779b97f4a7c15ULL;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9ULL;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebULL;
	return mixed ^ mixed >> 31;
}

/* A number below @count. It takes only the bytes that it needs, so mutations stay local. */
static inline uint64_t choose(struct choices *choices, uint64_t count)
{
	uint64_t value = 0;

	if (choices->seeded)
		return choices_draw(choices) % count;
	for (uint64_t rest = count - 1; rest && choices->nr_bytes; rest >>= 8) {
		value = value << 8 | *choices->bytes++;
		choices->nr_bytes--;
	}
	return value % count;
}

/* True once in @count times, and false once the bytes have run out. @count is at least 2. */
static inline bool one_in(struct choices *choices, uint64_t count)
{
	return choose(choices, count) == count - 1;
}

#define choose_from(choices, array) ((array)[choose(choices, sizeof(array) / sizeof((array)[0]))])

#endif /* TEST_CHOICES_H */
