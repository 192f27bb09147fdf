// SPDX-License-Identifier: GPL-2.0-only
/* Lines that are not in time order. */
#include <algorithm>
#include <random>

#include "reading.h"

namespace {

struct Line {
	int cpu;
	int64_t time_us;
	std::string before; /* lines without a time */
};

using Lines = std::vector<Line>;

std::string text_of(const Lines &lines)
{
	std::string text;

	for (const Line &line : lines) {
		char columns[64];

		snprintf(columns, sizeof(columns), "reed-7 [%03d] d..2. %d.%06d: ", line.cpu,
			 int(line.time_us / 1000000), int(line.time_us % 1000000));
		text += line.before + columns + switch_to(std::to_string(line.time_us)) + "\n";
	}
	return text;
}

/* In time order, with a loss marker now and then. */
Lines random_lines(int count, int cpus, unsigned int seed = 1)
{
	std::mt19937 random(seed);
	int64_t time_us = 1000;
	Lines lines;

	for (int i = 0; i < count; i++) {
		Line line = { int(random() % cpus), time_us += 1 + random() % 9, "" };

		if (random() % 50 == 0)
			line.before = "CPU:" + std::to_string(line.cpu) + " [LOST 3 EVENTS]\n";
		lines.push_back(line);
	}
	return lines;
}

/* Each @chunk of lines is grouped by itself, as when a tool drains one CPU after another. */
Lines grouped(Lines lines, size_t chunk = SIZE_MAX)
{
	for (size_t at = 0, size; (size = std::min(chunk, lines.size() - at)); at += size)
		std::stable_sort(lines.begin() + at, lines.begin() + at + size,
				 [](const Line &a, const Line &b) { return a.cpu < b.cpu; });
	return lines;
}

Strings story_of(const Reading &reading)
{
	Strings story = { reading.error };

	for (size_t i = 0; i < reading.events.size(); i++) {
		const trace_event &event = reading.events[i];

		story.push_back(join(event.sequence, context_of(event), reading.fields[i]));
	}
	return story;
}

class WithoutTmpdir {
	const char *const before = getenv("TMPDIR");
	const std::string saved = before ? before : "";

public:
	WithoutTmpdir()
	{
		setenv("TMPDIR", "/no/such/folder", 1);
	}

	~WithoutTmpdir()
	{
		setenv("TMPDIR", saved.c_str(), 1);
	}
};

TEST(Order, GroupedLinesReadAsSortedOnes)
{
	const struct {
		int lines, cpus;
		size_t chunk;
	} shapes[] = {
		{ 9, 3, SIZE_MAX },	   { 500, 40, SIZE_MAX }, { 40000, 2, SIZE_MAX },
		{ 20000, 4096, SIZE_MAX }, { 20000, 4, 100 },	  { 20000, 3, 5000 },
	};
	unsigned int seed = 0;

	for (const auto &shape : shapes) {
		const Lines lines = random_lines(shape.lines, shape.cpus, ++seed);
		Reading sorted = read_text(text_of(lines));
		Reading got = read_text(text_of(grouped(lines, shape.chunk)));

		ASSERT_EQ(sorted.summary.events, uint64_t(shape.lines));
		EXPECT_TRUE(story_of(got) == story_of(sorted)) << seed << ": " << got.error;
		EXPECT_TRUE(got.summary.reordered);
		EXPECT_FALSE(sorted.summary.reordered);
	}
}

TEST(Order, KeepsTheLineNumbersOfTheFile)
{
	Reading got =
		read_text(text_of({ { 0, 30, "# a\n" }, { 1, 10, "what\n" }, { 1, 40, "" } }));

	ASSERT_EQ(got.events.size(), 3U);
	EXPECT_EQ(join(got.events[0].line, got.events[1].line, got.events[2].line), "4|2|5");
}

TEST(Order, CountsTheHeaderOfEachCpusFileOnce)
{
	const std::string header = "# entries-in-buffer/entries-written: 2/12   #P:2\n";

	EXPECT_EQ(read_text(text_of({ { 0, 30, header }, { 1, 10, header } })).summary.lost_events,
		  10U);
}

TEST(Order, DoesNotMixJoinedRecordings)
{
	const Lines lines = random_lines(2000, 3);
	const std::string sorted = text_of(lines), by_cpu = text_of(grouped(lines));
	Strings twice = read_text(sorted).fields;
	const Strings once = twice;

	twice.insert(twice.end(), once.begin(), once.end());
	EXPECT_TRUE(read_text(sorted + sorted).fields == twice);
	EXPECT_TRUE(read_text(by_cpu + by_cpu).fields == twice);
}

TEST(Order, OrdinaryTracesNeedNoTemporaryFile)
{
	WithoutTmpdir without;

	for (int cpus : { 1, 4 }) {
		Reading got = read_text(text_of(random_lines(30000, cpus)));

		EXPECT_EQ(join(got.error, got.summary.events), "|30000");
	}
}

TEST(Order, RefusesWhatThereIsNoRoomToSort)
{
	WithoutTmpdir without;
	Reading got = read_text(text_of(grouped(random_lines(40000, 2))));

	EXPECT_NE(got.error.find("no room to sort them: No such file"), std::string::npos);
	EXPECT_NE(got.hint.find("TMPDIR"), std::string::npos);
}

TEST(Order, RefusesDisorderThatBeginsLate)
{
	Lines lines = random_lines(6000, 2);

	for (int i = 0; i < 5; i++)
		lines.push_back({ 2, 2000 + i, "" });
	EXPECT_NE(read_text(text_of(lines)).error.find("far out of time order"), std::string::npos);
}

TEST(Order, RefusesATraceThatRunsBackwards)
{
	Lines lines = random_lines(100, 1);

	std::reverse(lines.begin(), lines.end());
	EXPECT_NE(read_text(text_of(lines)).error.find("far out of time order"), std::string::npos);
}

TEST(Order, ToleratesTheStallsOfTracePipe)
{
	Lines lines = random_lines(6000, 2);

	lines.insert(lines.begin() + 5000, { 2, 2000, "" });
	lines.insert(lines.begin() + 5500, { 3, 900000, "" });
	Reading got = read_text(text_of(lines));

	EXPECT_EQ(join(got.error, got.summary.events), "|6002");
}

} // namespace
