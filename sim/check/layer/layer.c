// SPDX-License-Identifier: GPL-2.0-only
/* The parts of the layer that run on a checked stack. */
#include <stdarg.h>

#include <layer.h>

u64 check_now;
bool check_percpu_full;
bool check_expects_warning;

void env_violation(const char *invariant, const char *fmt, ...)
{
	va_list args;

	if (check_expects_warning && !__builtin_strcmp(invariant, "WARN"))
		return;
	va_start(args, fmt);
	__call(CALL_VIOLATION, invariant, fmt, &args);
	va_end(args);
}

void env_fatal(const char *invariant, const char *detail)
{
	env_violation(invariant, "%s", detail);
	__builtin_trap();
}

void layer_fail_cpu_number(const char *file, int line, int cpu)
{
	env_violation("BOUNDS", "%s:%d: bit %d of a cpumask is used, but there are %u CPUs", file,
		      line, cpu, layer_nr_cpus());
	__builtin_trap();
}

void layer_fail_element(const char *file, int line, long index)
{
	env_violation("BOUNDS", "%s:%d: index %ld is outside an array of that many elements", file,
		      line, index);
	__builtin_trap();
}

/* The records that -fsanitize=bounds passes. */
struct sanitizer_type {
	u16 kind;
	u16 shape; /* of an integer: twice the logarithm of its bits, plus one if it is signed */
	char name[];
};

struct checked_index {
	const char *file;
	u32 line, column;
	const struct sanitizer_type *array, *index;
};

/* The types are those of gcc's built-in declaration. */
void __ubsan_handle_out_of_bounds_abort(void *record, void *bits);
void __ubsan_handle_out_of_bounds_abort(void *record, void *bits)
{
	const struct checked_index *site = record;
	unsigned long index = (unsigned long)bits;
	unsigned int unused_bits = 64 - (1U << (site->index->shape >> 1));
	long value = site->index->shape & 1 ? (long)(index << unused_bits) >> unused_bits :
					      (long)index;

	env_violation("BOUNDS", "%s:%u: index %ld is outside an array of the type %s", site->file,
		      site->line, value, site->array->name);
	__builtin_trap();
}

void *layer_poison(void *start, size_t size)
{
	volatile char *to = start;

	for (size_t i = 0; to && i < size; i++)
		to[i] = ENV_POISON;
	return start;
}

/*
 * Compilers leave these to the sanitizer's runtime, so the builder renames
 * the calls in checked objects. The volatile keeps the loops from becoming calls.
 */
void *check_memmove(void *dst, const void *src, size_t size)
{
	const volatile char *from = src;
	volatile char *to = dst;

	__call(CALL_KIND(CALL_PLAIN_READ, 0, size), src, 0, __builtin_return_address(0));
	__call(CALL_KIND(CALL_PLAIN_WRITE, 0, size), dst, 0, __builtin_return_address(0));
	for (size_t i = 0; i < size; i++) {
		size_t at = to < from ? i : size - 1 - i;

		to[at] = from[at];
	}
	return dst;
}

void *check_memcpy(void *dst, const void *src, size_t size) __attribute__((alias("check_memmove")));

void *check_memset(void *dst, int byte, size_t size)
{
	volatile char *to = dst;

	__call(CALL_KIND(CALL_PLAIN_WRITE, 0, size), dst, 0, __builtin_return_address(0));
	for (size_t i = 0; i < size; i++)
		to[i] = (char)byte;
	return dst;
}

/* Newer versions of clang call these instead. */
typeof(check_memmove) __tsan_memmove __attribute__((alias("check_memmove")));
typeof(check_memmove) __tsan_memcpy __attribute__((alias("check_memmove")));
typeof(check_memset) __tsan_memset __attribute__((alias("check_memset")));
