// SPDX-License-Identifier: GPL-2.0-only
/* Takes things out of the bundled captures. Each count must then stay right, or be withheld. */
#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "captures.h"
#include "replaying.h"

/* The counts themselves swing by about as much when a few ticks fall differently. */
static constexpr double TOLERANCE = 0.15, SMALL_COUNT = 20;

using Counts = std::map<std::string, double>;

static Counts counts_of(const replay_counts &variant)
{
	const env_costs &inside = variant.counters.costs[ACCOUNT_CID_SWITCH];
	const env_costs &upkeep = variant.counters.costs[ACCOUNT_CID_UPKEEP];
	Counts counts = {
		{ "cid.atomics_in_switch", inside.atomics },
		{ "cid.atomics_in_upkeep", upkeep.atomics },
		{ "cid.barriers", inside.barriers + upkeep.barriers },
		{ "cid.line_transfers", inside.line_transfers + upkeep.line_transfers },
		{ "cid.highest_id", variant.highest_cid },
	};
	std::string subsystem;

#define ADD(id, key) counts[subsystem + (key)] = variant.counters.events[EV_##id];
	subsystem = "cid.";
	CID_EVENTS(ADD)
	subsystem = "timer.";
	TIMER_EVENTS(ADD)
	subsystem = "tlb.";
	TLB_EVENTS(ADD)
#undef ADD
	return counts;
}

/* With @shared_only, the counts that each CPU makes by itself may shrink. */
static void expect_right_or_withheld(const Replay &whole, const Replay &part,
				     bool shared_only = false)
{
	ASSERT_TRUE(part.passed());
	for (int v = 0; v < NR_REPLAY_VARIANTS; v++) {
		Counts found = counts_of(part.variants[v]);

		for (const auto &[key, right] : counts_of(whole.variants[v])) {
			bool is_local = subsystem_of(key) == REPLAY_TIMER ||
					key.find("local_") != key.npos;
			double room = key == "cid.highest_id" ?
					      1 :
					      std::max(TOLERANCE * right, SMALL_COUNT);

			if (!part.has_events[subsystem_of(key)] || (shared_only && is_local) ||
			    !part.why_withheld(key, v).empty())
				continue;
			EXPECT_NEAR(found[key], right, room) << key << " of variant " << v;
		}
	}
}

template <typename Edit> static std::string edit_lines(const std::string &text, Edit edit)
{
	std::istringstream lines(text);
	std::string edited;

	for (std::string line; std::getline(lines, line);) {
		if (line[0] != '#')
			edit(line);
		if (!line.empty())
			edited += line + '\n';
	}
	return edited;
}

static void hide_symbol(std::string &line, const std::string &field)
{
	size_t start = line.find(field);

	if (start == line.npos)
		return;
	start = line.find('=', start) + 1;
	size_t length = line.find_first_of(" ,", start) - start;

	line.replace(start, length, "0xffffffff81000000");
}

/* @what is the start of an event's name, or one of the words below. */
static void take_out(std::string &line, const std::string &what)
{
	size_t cpu = line.find(" [0"), flags = cpu + 7;

	if (what == "flags") {
		line.erase(flags, line.find(' ', flags) - flags);
	} else if (what == "tgids") {
		line.erase(cpu - 9, 9);
	} else if (what == "symbols") {
		for (const char *field : { "function=", "func=", "callsite=" })
			hide_symbol(line, field);
	} else if (what == "function=hrtick") {
		hide_symbol(line, what);
	} else if (what == "modes") {
		line.resize(std::min(line.size(), line.find(" mode=")));
	} else if (line.find(": " + what) != line.npos) {
		line.clear();
	}
}

static const std::vector<std::string> removable = {
	"sched_switch",
	"sched_wak",
	"sched_migrate_task",
	"sched_process_fork",
	"sched_process_",
	"task_newtask",
	"rseq_update",
	"hrtimer_start",
	"hrtimer_cancel",
	"hrtimer_expire_entry",
	"hrtimer_expire_exit",
	"local_timer_entry",
	"local_timer_exit",
	"tlb_flush",
	"ipi_send_cpu:",
	"ipi_send_cpumask",
	"csd_",
	"flags",
	"tgids",
	"symbols",
	"function=hrtick",
	"modes",
};

class Ablation : public testing::TestWithParam<const char *> {
protected:
	const std::string text = read_text(bundled / (std::string(GetParam()) + ".txt.zst"));
	const Replay whole{ text, {} };
};

static Replay without(const std::string &text, const std::vector<std::string> &things)
{
	return Replay(edit_lines(text,
				 [&](std::string &line) {
					 for (size_t i = 0; i < things.size() && !line.empty(); i++)
						 take_out(line, things[i]);
				 }),
		      {});
}

TEST_P(Ablation, TheWholeCaptureSupportsEveryCount)
{
	EXPECT_EQ(whole.nr_withheld, 0U);
}

TEST_P(Ablation, WithoutOneThing)
{
	for (const std::string &thing : removable) {
		SCOPED_TRACE(thing);
		expect_right_or_withheld(whole, without(text, { thing }));
	}
}

TEST_P(Ablation, WithoutSeveralThings)
{
	for (unsigned int seed = 0; seed < 16; seed++) {
		std::vector<std::string> things;
		std::mt19937 random(seed);

		std::sample(removable.begin(), removable.end(), std::back_inserter(things),
			    2 + seed % 7, random);
		SCOPED_TRACE(testing::PrintToString(things));
		expect_right_or_withheld(whole, without(text, things));
	}
}

std::string loss_marker(const std::string &cpu, int lost)
{
	return "CPU:" + cpu + " [LOST " + std::to_string(lost) + " EVENTS]\n";
}

TEST_P(Ablation, WithoutAStretchOfOneCpu)
{
	for (unsigned int seed = 0; seed < 12; seed++) {
		std::mt19937 random(seed);
		std::string cpu = std::to_string(random() % whole.input.cpus);
		int first = 1 + random() % 300, count = 1 << seed, seen = 0, lost = 0;
		std::string cut = edit_lines(text, [&](std::string &line) {
			if (line.find(" [00" + cpu + "] ") == line.npos || ++seen <= first)
				return;
			if (lost < count) {
				lost++;
				line.clear();
			} else if (seen == first + count + 1) {
				line.insert(0, loss_marker(cpu, lost));
			}
		});

		/* The kernel marks a gap when the CPU's next event is read. */
		if (seen <= first + count)
			continue;
		SCOPED_TRACE(seed);
		expect_right_or_withheld(whole, Replay(cut, {}));
	}
}

TEST_P(Ablation, WithoutACpu)
{
	std::string rest = text;

	remove_lines(rest, " [001] ");
	Replay replay(rest, {});

	expect_right_or_withheld(whole, replay, true);
	EXPECT_EQ(replay.noted("Not all CPUs were traced"), whole.input.cpus - 1);
}

/* A rule that withheld everything would pass the tests above. */
TEST_P(Ablation, WhatSaysNothingNewCanGo)
{
	for (const char *thing :
	     { "sched_wak", "rseq_update", "sched_process_fork", "task_newtask", "local_timer_",
	       "hrtimer_expire_exit", "csd_", "flags", "tgids", "modes" })
		EXPECT_EQ(without(text, { thing }).nr_withheld, 0U) << thing;
}

INSTANTIATE_TEST_SUITE_P(Bundled, Ablation,
			 testing::Values("pipe-counted-time", "mmap-storm", "pool-affinity"));

TEST(Edited, ForksAreMissedOnlyIfNoEventShowsThem)
{
	std::string text = read_text(bundled / "pool-affinity.txt.zst");
	Replay woken = without(text, { "task_newtask", "sched_process_fork" });
	Replay bare = without(text, { "task_newtask", "sched_process_fork", "sched_wak" });

	EXPECT_EQ(woken.nr_withheld, 0U);
	EXPECT_EQ(woken.count(EV_CID_TO_CPU), Replay(text).count(EV_CID_TO_CPU));
	EXPECT_NE(bare.why_withheld("cid.mode_changes", REPLAY_NEW), "");
	EXPECT_EQ(bare.why_withheld("cid.highest_id", REPLAY_NEW), "");
}

TEST(Edited, TracedIpisNeedBothEventsButNoSymbols)
{
	std::string text = read_text(bundled / "mmap-storm.txt.zst");
	Replay unnamed = without(text, { "symbols" });

	for (const char *event : { "ipi_send_cpu:", "ipi_send_cpumask" })
		EXPECT_NE(without(text, { event }).why_withheld("tlb.ipis", REPLAY_TRACED), "");
	EXPECT_EQ(unnamed.nr_withheld, 0U);
	EXPECT_NEAR(unnamed.observed.tlb_ipis, 427, 4);
}

TEST(Edited, ALazyRescheduleCountsAsAPlainOne)
{
	std::string text = read_text(bundled / "pipe-counted-time.txt.zst");

	for (char letter : { 'l', 'L' }) {
		std::string lazy = edit_lines(text, [&](std::string &line) {
			char &flag = line[line.find(" [0") + 8];

			flag = flag == '.' ? flag : letter;
		});

		EXPECT_NE(lazy, text);
		EXPECT_TRUE(Replay(lazy).same_counts(Replay(text))) << letter;
	}
}
