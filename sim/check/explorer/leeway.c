// SPDX-License-Identifier: GPL-2.0-only
/*
 * Copying and keeping leeways. Many states have the same budgets or the same
 * history, and many histories have the same old message, so each is kept once.
 */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <string.h>

#include "search.h"

static struct pool budgets, messages;

/* Each is a count, the numbers of its messages, and perhaps a zero to fill the word. */
static struct pool histories;

struct leeway leeway_now(void)
{
	return (struct leeway){ machine.ops_used, &history };
}

struct leeway leeway_save(struct leeway_copy *copy)
{
	memcpy(copy->ops_used, machine.ops_used, sizeof(machine.ops_used));
	memcpy(&copy->history, &history, history_size(&history));
	return (struct leeway){ copy->ops_used, &copy->history };
}

void leeway_restore(struct leeway leeway)
{
	memcpy(machine.ops_used, leeway.ops_used, sizeof(machine.ops_used));
	memcpy(&history, leeway.history, history_size(leeway.history));
}

bool leeway_equals(struct leeway a, struct leeway b)
{
	return memcmp(a.ops_used, b.ops_used, sizeof(machine.ops_used)) == 0 &&
	       a.history->count == b.history->count &&
	       memcmp(a.history, b.history, history_size(a.history)) == 0;
}

struct fingerprint leeway_mix(struct fingerprint core, struct leeway leeway)
{
	XXH128_hash_t used = XXH3_128bits(leeway.ops_used, sizeof(machine.ops_used));
	XXH128_hash_t views = XXH3_128bits(leeway.history, history_size(leeway.history));

	return (struct fingerprint){ core.low ^ used.low64 ^ views.low64,
				     core.high ^ used.high64 ^ views.high64 };
}

void leeway_forget_kept(void)
{
	pool_reset(&budgets);
	pool_reset(&histories);
	pool_reset(&messages);
}

size_t leeway_kept_bytes(void)
{
	return pool_bytes(&budgets) + pool_bytes(&histories) + pool_bytes(&messages);
}

struct kept_leeway leeway_keep(struct leeway leeway)
{
	u32 kept[MAX_OLD_MESSAGES + 2];
	size_t count = leeway.history->count;

	kept[0] = count;
	for (size_t i = 0; i < count; i++)
		kept[1 + i] = pool_intern(&messages, &leeway.history->old[i], sizeof(*history.old));
	kept[1 + count] = 0;
	return (struct kept_leeway){
		pool_intern(&budgets, leeway.ops_used, sizeof(machine.ops_used)),
		pool_intern(&histories, kept, (count / 2 + 1) * sizeof(u64)),
	};
}

struct leeway leeway_fetch(struct kept_leeway leeway)
{
	const u32 *kept = pool_get(&histories, leeway.history);
	static struct history fetched;

	fetched.count = kept[0];
	for (size_t i = 0; i < fetched.count; i++)
		memcpy(&fetched.old[i], pool_get(&messages, kept[1 + i]), sizeof(*history.old));
	return (struct leeway){ pool_get(&budgets, leeway.budgets), &fetched };
}

struct leeway_parts leeway_parts(struct leeway leeway)
{
	return (struct leeway_parts){ leeway.ops_used,
				      { leeway.history->count, leeway.history->old, NULL } };
}

struct leeway_parts leeway_kept_parts(struct kept_leeway leeway)
{
	const u32 *kept = pool_get(&histories, leeway.history);

	return (struct leeway_parts){ pool_get(&budgets, leeway.budgets),
				      { kept[0], pool_get(&messages, 0), kept + 1 } };
}
