// SPDX-License-Identifier: GPL-2.0-only
/*
 * A run of images, each stored as the words in which it differs from the one
 * before. Neighbours in a search are siblings, so those words are few, and the
 * same values keep coming back: return addresses, and pointers to a few objects.
 * So both ends remember recent values, and a changed word mostly takes 16 bits:
 *
 *	size in words | gap, slot | gap, LITERAL | value | ... | END
 *
 * The gap is the number of unchanged words before it.
 */
#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "search.h"

#define LITERAL	 0
#define LONG_GAP (UINT16_MAX >> DELTA_SLOT_BITS) /* and no changed word */
#define END	 UINT16_MAX

_Static_assert(MAX_IMAGE_BYTES / sizeof(u64) <= UINT16_MAX, "a size is one code");

void delta_reset(struct delta_coder *coder)
{
	memset(coder->last.words, 0, coder->largest);
	memset(coder->recent, 0, sizeof(coder->recent));
	coder->largest = 0;
}

static void set_size(struct delta_coder *coder, size_t size)
{
	coder->last.size = size;
	if (size > coder->largest)
		coder->largest = size;
}

static unsigned int slot_of(u64 value)
{
	return ~value * 0x9e3779b97f4a7c15ULL >> (64 - DELTA_SLOT_BITS);
}

/* A bit for each of the first @count words, at most 64, in which @a and @b differ. */
static u64 differing_words(const u64 *a, const u64 *b, size_t count)
{
	u64 same = 0;
	size_t i = 0;

#ifdef __AVX2__
	for (; i + 4 <= count; i += 4) {
		__m256i equal = _mm256_cmpeq_epi64(_mm256_loadu_si256((const void *)(a + i)),
						   _mm256_loadu_si256((const void *)(b + i)));

		same |= (u64)_mm256_movemask_pd(_mm256_castsi256_pd(equal)) << i;
	}
#endif
	for (; i < count; i++)
		same |= (u64)(a[i] == b[i]) << i;
	return ~same & ~0ULL >> (64 - count);
}

static u16 *encode_word(struct delta_coder *coder, size_t gap, u64 value, u16 *out)
{
	unsigned int slot = slot_of(value);

	for (; gap >= LONG_GAP; gap -= LONG_GAP)
		*out++ = LONG_GAP << DELTA_SLOT_BITS;
	if (slot != LITERAL && coder->recent[slot] == value) {
		*out = gap << DELTA_SLOT_BITS | slot;
		return out + 1;
	}
	coder->recent[slot] = value;
	*out++ = gap << DELTA_SLOT_BITS | LITERAL;
	memcpy(out, &value, sizeof(value));
	return out + sizeof(value) / sizeof(*out);
}

u16 *delta_encode(struct delta_coder *coder, const struct image *image, u16 *out)
{
	size_t count = image->size / sizeof(u64), done = 0;
	u64 *last = coder->last.words;

	set_size(coder, image->size);
	*out++ = count;
	for (size_t base = 0; base < count; base += 64) {
		size_t span = count - base < 64 ? count - base : 64;
		u64 mask = differing_words(image->words + base, last + base, span);

		for (; mask; mask &= mask - 1) {
			size_t at = base + __builtin_ctzll(mask);

			last[at] = image->words[at];
			out = encode_word(coder, at - done, last[at], out);
			done = at + 1;
		}
	}
	*out++ = END;
	return out;
}

const u16 *delta_decode(struct delta_coder *coder, const u16 *in)
{
	u64 *word = coder->last.words;

	set_size(coder, *in++ * sizeof(u64));
	for (u16 code; (code = *in++) != END;) {
		unsigned int gap = code >> DELTA_SLOT_BITS, slot = code % (1U << DELTA_SLOT_BITS);

		word += gap;
		if (slot != LITERAL) {
			*word++ = coder->recent[slot];
		} else if (gap != LONG_GAP) {
			memcpy(word, in, sizeof(*word));
			in += sizeof(*word) / sizeof(*in);
			coder->recent[slot_of(*word)] = *word;
			word++;
		}
	}
	return in;
}
