// SPDX-License-Identifier: GPL-2.0-only
/* A family whose operations write a digit each, so an outcome tells which of them ran. */
#include <family.h>

#include "threads.h"

static int digits, overlaps, inside;

static __unhooked void append(int digit)
{
	digits = 10 * digits + digit;
}

static __unhooked void count_in(int n)
{
	overlaps |= n > 0 && inside;
	inside += n;
}

static void write_digit(int digit)
{
	static int shared;

	append(digit);
	count_in(1);
	WRITE_ONCE(shared, 0);
	WRITE_ONCE(shared, 0);
	count_in(-1);
}

#define DIGIT_OP(op, digit, ...)               \
	static void op##_run(unsigned int arg) \
	{                                      \
		write_digit(digit);            \
	}                                      \
	static const struct check_op op = { .name = #op, .run = op##_run, __VA_ARGS__ }

static __unhooked enum op_chance after_a_seven(unsigned int arg)
{
	return digits == 7;
}

static __unhooked const char *no_such_thing(void)
{
	return "there is no such thing";
}

DIGIT_OP(one, 1);
DIGIT_OP(two, 2);
DIGIT_OP(three, 3, .enabled = after_a_seven);
DIGIT_OP(four, 4, .refusal = no_such_thing);
DIGIT_OP(nine, 9);

/* Doubled, and one more if two operations have overlapped. */
static u64 outcome(void)
{
	return 2 * digits + overlaps;
}

static __unhooked void check_digits(void)
{
	if (digits == 7329 && overlaps)
		env_violation("DIGITS", "three met two");
}

static const struct check_subsystem rules = { THREAD_RULES, .outcome = outcome,
					      .at_rest = check_digits };

static void from_seven(void)
{
	model_boot();
	append(7);
}

static void from_the_cpus(void)
{
	model_boot();
	append(10 * check_nr_cpus() + check_nr_acting_cpus());
}

static __unhooked bool no_weak_spares(struct scenario *scenario, const struct check_size *size)
{
	return !size->weak || !scenario->spare_cpus;
}

CHECK_FAMILY(digit_family) = {
	.name = "family",
	.subsystem = &rules,
	.ops = { &one, &two, &three, &four },
	.closing = { &nine },
	.starts = {
		{ "zero", "", model_boot },
		{ "seven", "", from_seven },
		{ "spare", "", from_the_cpus, .possible_cpus = 4 },
		{ "refused", "", model_boot, .refusal = no_such_thing },
	},
	.sizes = {
		{ PAIRS, .cpus = 2 },
		{ PAIRS, .cpus = 3, .weak = true },
		{ TRIPLES, .cpus = 3 },
		{ "beside", .cpus = 2, .any = 1, .beside = { { &one, 1 } } },
		{ "opened", .cpus = 2, .opening = 2, .any = 1 },
		{ "closed", .cpus = 2, .weak = true, .any = 2, .closing = 2 },
	},
	.fit = no_weak_spares,
};
