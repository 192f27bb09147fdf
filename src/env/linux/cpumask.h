/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Masks have room for NR_CPUS, but every operation stops at nr_cpu_ids, so a
 * small machine does not pay for the largest one.
 */
#ifndef _ENV_LINUX_CPUMASK_H
#define _ENV_LINUX_CPUMASK_H

#include <linux/bitops.h>

typedef struct cpumask {
	unsigned long bits[BITS_TO_LONGS(NR_CPUS)];
} cpumask_t;

extern unsigned int nr_cpu_ids;
extern struct cpumask __cpu_possible_mask, __cpu_online_mask, __cpu_active_mask;

#define cpu_possible_mask ((const struct cpumask *)&__cpu_possible_mask)
#define cpu_online_mask	  ((const struct cpumask *)&__cpu_online_mask)
#define cpu_active_mask	  ((const struct cpumask *)&__cpu_active_mask)

/* Only the checker's layer looks. */
#ifndef layer_checked_cpu
#define layer_checked_cpu(cpu) (cpu)
#endif

#define cpumask_bits(mask)	       ((mask)->bits)
#define cpumask_test_cpu(cpu, mask)    test_bit(layer_checked_cpu(cpu), cpumask_bits(mask))
#define cpumask_set_cpu(cpu, mask)     set_bit(layer_checked_cpu(cpu), cpumask_bits(mask))
#define cpumask_clear_cpu(cpu, mask)   clear_bit(layer_checked_cpu(cpu), cpumask_bits(mask))
#define __cpumask_set_cpu(cpu, mask)   __set_bit(layer_checked_cpu(cpu), cpumask_bits(mask))
#define __cpumask_clear_cpu(cpu, mask) __clear_bit(layer_checked_cpu(cpu), cpumask_bits(mask))
#define cpumask_clear(mask)	       bitmap_zero(cpumask_bits(mask), nr_cpu_ids)
#define cpumask_weight(mask)	       bitmap_weight(cpumask_bits(mask), nr_cpu_ids)
#define cpumask_next(cpu, mask)	       find_next_bit(cpumask_bits(mask), nr_cpu_ids, (cpu) + 1)
#define cpumask_first(mask)	       cpumask_next(-1, mask)
#define cpumask_empty(mask)	       (cpumask_first(mask) >= nr_cpu_ids)

#define cpu_online(cpu)	    cpumask_test_cpu(cpu, cpu_online_mask)
#define cpu_active(cpu)	    cpumask_test_cpu(cpu, cpu_active_mask)
#define num_possible_cpus() cpumask_weight(cpu_possible_mask)
#define num_online_cpus()   cpumask_weight(cpu_online_mask)

#define for_each_cpu(cpu, mask)                                             \
	for ((cpu) = cpumask_first(mask); (unsigned int)(cpu) < nr_cpu_ids; \
	     (cpu) = cpumask_next(cpu, mask))
#define for_each_cpu_and(cpu, mask, other) \
	for_each_cpu(cpu, mask)            \
		if (cpumask_test_cpu(cpu, other))
#define for_each_possible_cpu(cpu) for_each_cpu(cpu, cpu_possible_mask)
#define for_each_online_cpu(cpu)   for_each_cpu(cpu, cpu_online_mask)

static inline void cpumask_copy(struct cpumask *dst, const struct cpumask *src)
{
	for (unsigned int i = 0; i < BITS_TO_LONGS(nr_cpu_ids); i++)
		dst->bits[i] = READ_ONCE(src->bits[i]);
}

static inline void cpumask_or(struct cpumask *dst, const struct cpumask *a, const struct cpumask *b)
{
	for (unsigned int i = 0; i < BITS_TO_LONGS(nr_cpu_ids); i++)
		dst->bits[i] = READ_ONCE(a->bits[i]) | READ_ONCE(b->bits[i]);
}

/* A fork copies its parent's affinity with no lock, so the result is stored a word at a time. */
static inline void cpumask_and(struct cpumask *dst, const struct cpumask *a,
			       const struct cpumask *b)
{
	for (unsigned int i = 0; i < BITS_TO_LONGS(nr_cpu_ids); i++)
		WRITE_ONCE(dst->bits[i], READ_ONCE(a->bits[i]) & READ_ONCE(b->bits[i]));
}

static inline bool cpumask_subset(const struct cpumask *part, const struct cpumask *whole)
{
	for (unsigned int i = 0; i < BITS_TO_LONGS(nr_cpu_ids); i++) {
		if (READ_ONCE(part->bits[i]) & ~READ_ONCE(whole->bits[i]))
			return false;
	}
	return true;
}

#define cpumask_equal(a, b) (cpumask_subset(a, b) && cpumask_subset(b, a))

/* A CPU of @mask other than @cpu, or nr_cpu_ids. */
static inline unsigned int cpumask_any_but(const struct cpumask *mask, unsigned int cpu)
{
	unsigned int first = cpumask_first(mask);

	return first == cpu ? cpumask_next(cpu, mask) : first;
}

#endif /* _ENV_LINUX_CPUMASK_H */
