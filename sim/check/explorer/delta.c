// SPDX-License-Identifier: GPL-2.0-only
/*
 * A run of images, each stored as the words in which it differs from the one
 * before. Neighbours in a search are siblings, so those words are few, and the
 * same values keep coming back: return addresses, and pointers to a few objects.
 * So both ends remember recent values, and a changed word mostly takes 16 bits:
 *
 *	part | its size in words | gap, slot | gap, LITERAL | value | ... | END | part | ... | END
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

/* The parts of an image are the contexts' stacks, and this. */
#define CHUNKS MAX_CONTEXTS

/* A stack is kept with its top in one place, so that its outer frames stay unchanged. */
static u64 *last_of(struct delta_coder *coder, unsigned int part, size_t count)
{
	if (count > coder->used[part])
		coder->used[part] = count;
	return part == CHUNKS ? coder->chunks :
				coder->stacks[part] + STACK_BYTES / sizeof(u64) - count;
}

void delta_reset(struct delta_coder *coder)
{
	for (unsigned int part = 0; part <= CHUNKS; part++) {
		memset(last_of(coder, part, coder->used[part]), 0, coder->used[part] * sizeof(u64));
		coder->used[part] = 0;
	}
	memset(coder->recent, 0, sizeof(coder->recent));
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

static u16 *encode_part(struct delta_coder *coder, unsigned int part, const u64 *words,
			size_t count, u16 *out)
{
	u64 *last = last_of(coder, part, count);
	size_t done = 0;

	*out++ = part;
	*out++ = count;
	for (size_t base = 0; base < count; base += 64) {
		size_t span = count - base < 64 ? count - base : 64;
		u64 mask = differing_words(words + base, last + base, span);

		for (; mask; mask &= mask - 1) {
			size_t at = base + __builtin_ctzll(mask);

			last[at] = words[at];
			out = encode_word(coder, at - done, words[at], out);
			done = at + 1;
		}
	}
	*out++ = END;
	return out;
}

u16 *delta_encode(struct delta_coder *coder, const struct image *image, u16 *out)
{
	const u64 *words = image->words, *end = words + image->size / sizeof(u64);
	size_t count = 1 + words[0] * CHUNK_BYTES / sizeof(u64);

	out = encode_part(coder, CHUNKS, words, count, out);
	for (words += count; words < end; words += 1 + count) {
		count = (u32)*words / sizeof(u64);
		out = encode_part(coder, *words >> 32, words + 1, count, out);
	}
	*out++ = END;
	return out;
}

static const u16 *decode_words(struct delta_coder *coder, u64 *word, const u16 *in)
{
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

const u16 *delta_decode(struct delta_coder *coder, const u16 *in)
{
	u64 *out = coder->decoded.words;

	for (u16 part; (part = *in++) != END;) {
		size_t count = *in++;
		u64 *last = last_of(coder, part, count);

		in = decode_words(coder, last, in);
		if (part != CHUNKS)
			*out++ = STACK_LABEL(part, count * sizeof(u64));
		out = mempcpy(out, last, count * sizeof(u64));
	}
	coder->decoded.size = (out - coder->decoded.words) * sizeof(u64);
	return in;
}
