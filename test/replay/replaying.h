/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TEST_REPLAY_REPLAYING_H
#define TEST_REPLAY_REPLAYING_H

#include <cstring>
#include <string>
#include <utility>

#include <gtest/gtest.h>

#include "replay.h"

/* The baseline's count and the new code's. */
using Both = std::pair<uint64_t, uint64_t>;

inline replay_subsystem subsystem_of(const std::string &key)
{
	if (key.rfind("cid.", 0) == 0)
		return REPLAY_CID;
	return key.rfind("timer.", 0) == 0 ? REPLAY_TIMER : REPLAY_TLB;
}

inline replay_options verifying(uint64_t features_off = 0)
{
	replay_options options = {};

	options.verify = true;
	options.features_off = features_off;
	return options;
}

inline replay_options assuming(replay_premise premise)
{
	replay_options options = verifying();

	options.premises = 1U << premise;
	return options;
}

struct Replay : replay_result {
	explicit Replay(const std::string &text, const replay_options &options = verifying())
		: replay_result()
	{
		replay_trace(trace_open_memory("test", text.data(), text.size()), &options, this);
		replay_release(this);
	}

	testing::AssertionResult passed() const
	{
		if (status == REPLAY_OK)
			return testing::AssertionSuccess();
		return testing::AssertionFailure()
		       << "variant " << violation.variant << ", line " << violation.line << ": "
		       << violation.invariant << ' ' << violation.detail << error.cause;
	}

	Both count(env_event event) const
	{
		return { variants[REPLAY_BASELINE].counters.events[event],
			 variants[REPLAY_NEW].counters.events[event] };
	}

	std::pair<int, int> highest_cids() const
	{
		return { variants[REPLAY_BASELINE].highest_cid, variants[REPLAY_NEW].highest_cid };
	}

	/* The note that has @words in it, or "". */
	std::string note(const char *words) const
	{
		for (size_t i = 0; i < nr_notes; i++) {
			if (strstr(notes[i].text, words))
				return notes[i].text;
		}
		return "";
	}

	/* The number that this note ends in, or 0 if there is no such note. */
	uint64_t noted(const char *words) const
	{
		std::string text = note(words);

		return text.empty() ? 0 : std::stoull(text.substr(text.rfind(' ')));
	}

	/* Why @key, such as "tlb.ipis", is withheld in @column, and the remedies; or "". */
	std::string why_withheld(const std::string &key, int column = REPLAY_BASELINE) const
	{
		std::string why;

		for (size_t i = 0; i < nr_withheld; i++) {
			const replay_withheld &entry = withheld[i];
			bool kept = false;

			for (const char *const *other = entry.kept; *other; other++)
				kept |= key == *other;
			if (!kept && entry.subsystems >> subsystem_of(key) & 1 &&
			    entry.columns >> column & 1)
				why += std::string(entry.cause) + ' ' + entry.remedy + ' ';
		}
		return why;
	}

	bool same_counts(const Replay &other) const
	{
		for (int v = 0; v < NR_REPLAY_VARIANTS; v++) {
			if (memcmp(&variants[v].counters, &other.variants[v].counters,
				   sizeof(env_counters)) != 0)
				return false;
		}
		return highest_cids() == other.highest_cids();
	}
};

#endif /* TEST_REPLAY_REPLAYING_H */
