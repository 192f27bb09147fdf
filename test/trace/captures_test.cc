// SPDX-License-Identifier: GPL-2.0-only
/* Real traces, against the counts that were published with them. */
#include <unistd.h>

#include "reading.h"

namespace {

class Captures : public testing::Test {
protected:
	void SetUp() override
	{
		if (access(SCHEDLAB_SHARED_DIR "/traces", R_OK) != 0)
			GTEST_SKIP() << "the sample traces in ../shared are not here";
	}

	static Reading read(const std::string &name)
	{
		Reading got(trace_open((SCHEDLAB_SHARED_DIR "/traces/" + name).c_str()));

		EXPECT_EQ(join(got.error, got.summary.unreadable_lines, got.summary.last_line_cut),
			  "|0|0")
			<< name;
		return got;
	}
};

TEST_F(Captures, GuestEventCounts)
{
	const Strings files = { "pool-affinity.txt.zst",     "pipe-hrtick.txt.zst",
				"pipe-nohrtick.txt.zst",     "mmap-storm.txt.zst",
				"timer-mix.txt.zst",	     "odd-names.txt",
				"lost-events.txt.zst",	     "overwritten.txt.zst",
				"pipe-counted-time.txt.zst", "same-buffer.txt.zst",
				"timer-mix-arm64.txt.zst",   "timer-mix-arm.txt.zst" };
	const std::map<std::string, std::vector<uint64_t>> counts_by_file = {
		{ "sched_switch",
		  { 2599, 1405, 954, 1118, 1928, 125, 484, 261, 4812, 247, 371, 430 } },
		{ "sched_waking", { 1376, 668, 428, 565, 976, 50, 242, 126, 2752, 115, 226, 236 } },
		{ "sched_wakeup", { 1376, 668, 428, 565, 976, 50, 234, 128, 2752, 114, 226, 236 } },
		{ "sched_wakeup_new", { 89, 33, 33, 9, 13, 13, 10, 0, 33, 13, 18, 16 } },
		{ "sched_migrate_task", { 425, 287, 147, 51, 221, 18, 79, 45, 34, 8, 24, 15 } },
		{ "sched_process_fork", { 89, 33, 33, 9, 13, 13, 10, 0, 33, 13, 18, 16 } },
		{ "sched_process_exec", { 1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1 } },
		{ "sched_process_exit", { 89, 33, 33, 9, 13, 13, 10, 13, 33, 13, 13, 13 } },
		{ "task_newtask", { 89, 33, 33, 9, 13, 13, 10, 0, 33, 13, 18, 16 } },
		{ "task_rename", { 89, 33, 33, 9, 13, 14, 11, 0, 33, 14, 13, 13 } },
		{ "rseq_update", { 1432, 1094, 772, 332, 952, 61, 231, 121, 4683, 102, 154, 172 } },
		{ "hrtimer_start", { 0, 2756, 706, 0, 2146, 120, 555, 268, 8060, 420, 712, 1018 } },
		{ "hrtimer_cancel", { 0, 983, 161, 0, 436, 17, 47, 22, 4699, 85, 189, 231 } },
		{ "hrtimer_expire_entry",
		  { 0, 1233, 533, 0, 1656, 97, 507, 249, 102, 322, 505, 768 } },
		{ "hrtimer_expire_exit",
		  { 0, 1233, 533, 0, 1656, 97, 506, 252, 102, 322, 505, 768 } },
		{ "local_timer_entry", { 0, 804, 478, 0, 1155, 77, 396, 176, 101, 260, 0, 0 } },
		{ "local_timer_exit", { 0, 804, 478, 0, 1155, 77, 393, 180, 101, 260, 0, 0 } },
		{ "ce_program", { 0, 1939, 616, 0, 1694, 106, 510, 229, 6875, 355, 0, 0 } },
		{ "tlb_flush", { 0, 1434, 1090, 1370, 143, 83, 72, 92, 4968, 152, 0, 0 } },
		{ "ipi_send_cpu", { 0, 331, 194, 731, 329, 49, 144, 69, 116, 88, 81, 99 } },
		{ "ipi_send_cpumask", { 0, 0, 0, 103, 14, 6, 5, 9, 0, 10, 0, 0 } },
		{ "csd_queue_cpu", { 0, 0, 0, 1211, 0, 0, 0, 0, 0, 0, 0, 0 } },
		{ "csd_function_entry", { 0, 0, 0, 1507, 0, 0, 0, 0, 0, 0, 0, 0 } },
		{ "csd_function_exit", { 0, 0, 0, 1507, 0, 0, 0, 0, 0, 0, 0, 0 } },
		{ "tracing_mark_write", { 82, 2, 2, 0, 0, 0, 0, 0, 2, 0, 0, 0 } },
	};

	for (size_t i = 0; i < files.size(); i++) {
		Counts expected;

		for (const auto &[event, counts] : counts_by_file) {
			if (counts.at(i))
				expected[event] = counts[i];
		}
		EXPECT_EQ(read("guest/" + files[i]).counts, expected) << files[i];
	}
}

TEST_F(Captures, GuestLosses)
{
	struct trace_summary live = read("guest/lost-events.txt.zst").summary;
	struct trace_summary overwritten = read("guest/overwritten.txt.zst").summary;

	EXPECT_EQ(join(live.loss_markers, live.lost_events), "23|13805");
	EXPECT_EQ(overwritten.loss_markers, 7U);
	EXPECT_EQ(overwritten.lost_events, 6123U - 2240U);
}

TEST_F(Captures, OddNamesLeaveTheChainOfSwitchesWhole)
{
	std::map<uint32_t, int32_t> running;
	int links = 0;

	for (const trace_event &event : read("guest/odd-names.txt").events) {
		if (event.type != TRACE_SCHED_SWITCH)
			continue;
		EXPECT_EQ(event.sched_switch.prev.tid, event.tid) << "line " << event.line;
		if (running.count(event.cpu))
			links += running[event.cpu] == event.sched_switch.prev.tid;
		running[event.cpu] = event.sched_switch.next.tid;
	}
	EXPECT_EQ(links + running.size(), 125U);
}

/* Times are left out, since only the binary file has nanoseconds. */
TEST_F(Captures, OneBufferGivesTheSameEventsAsTextAndAsTraceDat)
{
	Reading text = read("guest/same-buffer.txt.zst"), dat = read("guest/same-buffer.dat.zst");

	EXPECT_EQ(dat.counts, text.counts);
	EXPECT_EQ(read("guest/same-buffer.report.txt.zst").counts, text.counts);
	ASSERT_EQ(dat.events.size(), text.events.size());
	for (size_t i = 0; i < text.events.size(); i++) {
		const trace_event &a = dat.events[i], &b = text.events[i];

		ASSERT_EQ(join(a.cpu, a.tid, a.flags.hardirq, a.flags.need_resched, dat.fields[i]),
			  join(b.cpu, b.tid, b.flags.hardirq, b.flags.need_resched, text.fields[i]))
			<< "line " << b.line;
	}
}

TEST_F(Captures, StatesOfLeavingTasks)
{
	/* How often the task left runnable, preempted, blocked and dead. */
	const std::tuple<std::string, int32_t, std::string> tasks[] = {
		{ "forms/seven-flags-rt.txt", 1877, "0|1|1|0" },
		{ "forms/idle-state-letter.txt", 208, "0|0|2|0" },
		{ "forms/idle-state-letter.txt", 2750, "0|1|1|0" },
		{ "forms/perf-odd-names.txt", 7310, "0|0|0|1" },
		{ "forms/plugin-spaces-colons.txt", 96, "0|0|1|0" },
	};

	for (const auto &[name, tid, expected] : tasks) {
		int left[4] = {};

		for (const trace_event &event : read(name).events) {
			if (event.type == TRACE_SCHED_SWITCH && event.sched_switch.prev.tid == tid)
				left[event.sched_switch.prev_state]++;
		}
		EXPECT_EQ(join(left[0], left[1], left[2], left[3]), expected) << name;
	}
}

} // namespace
