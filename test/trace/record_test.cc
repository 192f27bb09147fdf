// SPDX-License-Identifier: GPL-2.0-only
/* The recorder on a folder that stands in for tracefs. The linker's --wrap leads it there. */
#include <filesystem>
#include <fstream>
#include <map>

#include <fcntl.h>
#include <gtest/gtest.h>

extern "C" {
#include "recorder.h"
}

namespace fs = std::filesystem;

namespace {

fs::path tracefs, instance;
std::vector<std::string> instance_files;

} // namespace

extern "C" int __wrap_tracefs_open(void)
{
	return open(tracefs.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* The kernel fills the folder of a new instance. */
extern "C" int __wrap_mkdirat(int, const char *name, mode_t)
{
	instance = tracefs / "instances" / name;
	for (const std::string &file : instance_files) {
		fs::create_directories((instance / file).parent_path());
		std::ofstream empty(instance / file);
	}
	return 0;
}

namespace {

class Record : public testing::Test {
protected:
	struct recorder recorder = {};

	void SetUp() override
	{
		std::string pattern = fs::temp_directory_path() / "schedlab-tracefs-XXXXXX";

		recorder.root = recorder.instance = -1;
		ASSERT_NE(mkdtemp(pattern.data()), nullptr);
		tracefs = pattern;
		fs::create_directory(tracefs / "instances");
		instance_files = { "tracing_on", "trace_clock", "buffer_size_kb", "trace_options",
				   "events/sched/sched_switch/enable" };
	}

	void TearDown() override
	{
		recorder_close(&recorder);
		fs::remove_all(tracefs);
	}

	static std::string first_line(const std::string &file)
	{
		std::string line;

		std::getline(std::ifstream(instance / file), line);
		return line;
	}
};

TEST_F(Record, SetsEachOptionThatChangesTheText)
{
	const std::map<std::string, bool> needed = {
		{ "raw", false },	   { "hex", false },
		{ "bin", false },	   { "fields", false },
		{ "verbose", false },	   { "latency-format", false },
		{ "stacktrace", false },   { "userstacktrace", false },
		{ "sym-addr", false },	   { "sym-offset", false },
		{ "bitmask-list", false }, { "printk-msg-only", false },
		{ "context-info", true },  { "irq-info", true },
		{ "record-tgid", true },   { "annotate", true },
		{ "overwrite", true },	   { "hash-ptr", true },
	};
	std::map<std::string, bool> options;

	for (const auto &[name, value] : needed)
		options[name] = !value;
	ASSERT_TRUE(recorder_open(&recorder, 1)) << recorder.problem;
	std::ifstream written(instance / "trace_options");
	for (std::string word; std::getline(written, word);) {
		bool cleared = word.rfind("no", 0) == 0;

		options[word.substr(cleared ? 2 : 0)] = !cleared;
	}
	EXPECT_EQ(options, needed);
}

TEST_F(Record, FailsIfItCannotSetThem)
{
	instance_files.erase(instance_files.begin() + 3);
	EXPECT_FALSE(recorder_open(&recorder, 1));
	EXPECT_STREQ(recorder.problem, "cannot set the trace options: No such file or directory");
}

TEST_F(Record, EnablesTheTimerEventsOfLaterKernelsAndDoesNotMissThem)
{
	instance_files.push_back("events/timer/hrtimer_start_expired/enable");
	instance_files.push_back("events/timer/hrtimer_rearm/enable");
	ASSERT_TRUE(recorder_open(&recorder, 1)) << recorder.problem;
	EXPECT_EQ(first_line("events/timer/hrtimer_start_expired/enable"), "1");
	EXPECT_EQ(first_line("events/timer/hrtimer_rearm/enable"), "1");
	for (size_t i = 0; i < nr_record_sources; i++)
		EXPECT_FALSE(recorder_lacks(&recorder, i) &&
			     std::string(record_sources[i].name) == "hrtimer_setup");
}

} // namespace
