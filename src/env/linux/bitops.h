/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_BITOPS_H
#define _ENV_LINUX_BITOPS_H

#include <linux/atomic.h>

#define BITS_PER_LONG	 (8 * __SIZEOF_LONG__)
#define BITS_TO_LONGS(n) DIV_ROUND_UP(n, BITS_PER_LONG)
#define BIT(nr)		 (1UL << (nr))
#define BIT_WORD(nr)	 ((nr) / BITS_PER_LONG)
#define BIT_MASK(nr)	 BIT((nr) % BITS_PER_LONG)

static __always_inline unsigned int __ffs(unsigned long word)
{
	return __builtin_ctzl(word);
}

static __always_inline bool test_bit(unsigned int nr, const unsigned long *map)
{
	return READ_ONCE(map[BIT_WORD(nr)]) & BIT_MASK(nr);
}

static __always_inline void set_bit(unsigned int nr, unsigned long *map)
{
	layer_rmw(fetch_or, &map[BIT_WORD(nr)], BIT_MASK(nr), __ATOMIC_RELAXED);
}

static __always_inline void clear_bit(unsigned int nr, unsigned long *map)
{
	layer_rmw(fetch_and, &map[BIT_WORD(nr)], ~BIT_MASK(nr), __ATOMIC_RELAXED);
}

static __always_inline bool test_and_set_bit(unsigned int nr, unsigned long *map)
{
	unsigned long mask = BIT_MASK(nr);

	return layer_rmw(fetch_or, &map[BIT_WORD(nr)], mask, __ATOMIC_SEQ_CST) & mask;
}

static __always_inline bool test_and_clear_bit(unsigned int nr, unsigned long *map)
{
	unsigned long mask = BIT_MASK(nr);

	return layer_rmw(fetch_and, &map[BIT_WORD(nr)], ~mask, __ATOMIC_SEQ_CST) & mask;
}

static __always_inline void __set_bit(unsigned int nr, unsigned long *map)
{
	map[BIT_WORD(nr)] |= BIT_MASK(nr);
}

static __always_inline void __clear_bit(unsigned int nr, unsigned long *map)
{
	map[BIT_WORD(nr)] &= ~BIT_MASK(nr);
}

/* Each word is read once: callers search maps that other CPUs are changing. */
static __always_inline unsigned int __find_next(const unsigned long *map, unsigned int size,
						unsigned int start, unsigned long invert)
{
	while (start < size) {
		unsigned long word = READ_ONCE(map[BIT_WORD(start)]) ^ invert;

		word >>= start % BITS_PER_LONG;
		if (word) {
			start += __ffs(word);
			return start < size ? start : size;
		}
		start = (BIT_WORD(start) + 1) * BITS_PER_LONG;
	}
	return size;
}

#define find_next_bit(map, size, start)	     __find_next(map, size, start, 0)
#define find_next_zero_bit(map, size, start) __find_next(map, size, start, ~0UL)
#define find_first_bit(map, size)	     find_next_bit(map, size, 0)
#define find_first_zero_bit(map, size)	     find_next_zero_bit(map, size, 0)

static inline void bitmap_zero(unsigned long *map, unsigned int size)
{
	for (unsigned int i = 0; i < BITS_TO_LONGS(size); i++)
		map[i] = 0;
}

/* Bits at and above @size must be clear. */
static inline unsigned int bitmap_weight(const unsigned long *map, unsigned int size)
{
	unsigned int weight = 0;

	for (unsigned int i = 0; i < BITS_TO_LONGS(size); i++)
		weight += __builtin_popcountl(READ_ONCE(map[i]));
	return weight;
}

#endif /* _ENV_LINUX_BITOPS_H */
