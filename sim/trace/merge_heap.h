/* SPDX-License-Identifier: GPL-2.0-only */
/* Merges streams that are each in time order: a binary heap with the earliest at index 0. */
#ifndef SCHEDLAB_MERGE_HEAP_H
#define SCHEDLAB_MERGE_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct merge_entry {
	uint64_t time; /* of the stream's next record */
	size_t stream; /* the lower number wins a tie */
};

static inline bool merge_is_earlier(const struct merge_entry *a, const struct merge_entry *b)
{
	return a->time != b->time ? a->time < b->time : a->stream < b->stream;
}

/* Put the entry at @at in its place below. */
static inline void merge_sift_down(struct merge_entry *heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		struct merge_entry sinking = heap[at];

		if (child + 1 < count && merge_is_earlier(&heap[child + 1], &heap[child]))
			child++;
		if (!merge_is_earlier(&heap[child], &sinking))
			break;
		heap[at] = heap[child];
		heap[child] = sinking;
	}
}

static inline void merge_build(struct merge_entry *heap, size_t count)
{
	for (size_t at = count / 2; at--;)
		merge_sift_down(heap, count, at);
}

#endif /* SCHEDLAB_MERGE_HEAP_H */
