// SPDX-License-Identifier: GPL-2.0-only
/* Traces inside something else: a kernel log, JSON, and perf's switch records. */
#include "reading.h"

namespace {

constexpr const char *RULE = "---------------------------------";

std::string dumped(int time_us, const std::string &tid)
{
	return "    reed-7         1d..2. " + std::to_string(time_us) + "us : " + switch_to(tid);
}

std::string log_of(const std::string &prefix, const Strings &messages)
{
	std::string log;

	for (const std::string &message : messages)
		log += prefix + message + "\r\n";
	return log;
}

std::string totals(const Reading &got)
{
	return join(got.error, got.summary.format, got.summary.events, got.summary.lost_events,
		    got.summary.unreadable_lines);
}

TEST(KernelLog, FindsTheDumpBehindEachPrefix)
{
	const Strings prefixes = {
		"[   12.000345] ",
		"[   12.000345][    T1] ",
		"[   12.000345] [      C3] ",
		"<0>[   12.000345] ",
		"kern  :emerg : [   12.000345] ",
		"[Tue Mar  4 10:20:30 2025] ",
		"2025-03-04T10:20:30,000345+00:00 ",
		"Mar 04 10:20:30 lab-2 kernel: ",
		"Mar  4 10:20:30 lab-2 kernel: [   12.000345] ",
		"[   12.000345] lab-2 kernel: ",
		"0,1234,12000345,-,caller=T1;",
		"",
	};
	const Strings dump = {
		"CPU:1 [LOST 20 EVENTS]",  dumped(10, "8"), " => schedule", dumped(25, "9"), RULE,
		"Rebooting in 5 seconds.."
	};
	Strings before(20, "CPU: 1 PID: 7 Comm: reed Not tainted");

	before.insert(before.end(), { "Dumping ftrace buffer:", RULE });
	for (const std::string &prefix : prefixes) {
		Reading got = read_text(log_of(prefix, before) + log_of(prefix, dump));

		EXPECT_EQ(totals(got), "|kernel log|2|20|0") << prefix;
		EXPECT_EQ(context_of(got.events.at(2)), "7|-1|1|25000|+d|2") << prefix;
		/* The log has wrapped, and lost the title. */
		if (!prefix.empty()) {
			EXPECT_EQ(totals(read_text(log_of(prefix, dump))), "|kernel log|2|20|0");
		}
	}
}

TEST(KernelLog, SplitsAMarkerFromItsEvent)
{
	for (const std::string newline : { "\n      ", "\\x0a", "#012" }) {
		const std::string message = "CPU:1 [LOST 4 EVENTS]" + newline + dumped(10, "8");

		EXPECT_EQ(totals(read_text(log_of("[ 1.000002] ", { message }))),
			  "|kernel log|1|4|0");
	}
}

TEST(KernelLog, ReportsWhatIsMissingFromADump)
{
	const std::string log = log_of("[ 1.000002] ", { "Dumping ftrace instance a buffer:", RULE,
							 dumped(10, "8"), "reed-7 1d." }) +
				"** 57 printk messages dropped **\n";

	EXPECT_EQ(totals(read_text(log)), "|kernel log|1|57|1");
}

TEST(KernelLog, PassesOverAnyNumberOfMessages)
{
	const std::string messages = log_of("[ 1.000002] ", Strings(20000, "usb 1-1: new device"));

	EXPECT_EQ(totals(read_text(messages + dumped(10, "8") + "\n")), "|kernel log|1|0|0");
	EXPECT_EQ(read_text(messages).error, "t:0: this kernel log has no dump of trace events");
}

TEST(KernelLog, TakesNoMarkersTextForALoss)
{
	const std::string marker = "reed-7 1..... 5us : tracing_mark_write: CPU:1 [LOST 4 EVENTS]";

	EXPECT_EQ(totals(read_text(log_of("[ 1.000002] ", { marker }))), "|kernel log|1|0|0");
}

std::string json_line(const std::string &name)
{
	return "a-7 [001] 1.5: sched_process_exit: comm=" + name + " pid=7 prio=120";
}

TEST(TraceJson, UnescapesTheText)
{
	const std::string name = R"(\"\\\/\u003c\u00e9\u20AC\ud83d\ude00)";
	Reading got = read_text("{ \"systemTraceEvents\" :\n \"# tracer: nop\\r\\n" +
				json_line(name) + "\\n" + json_line("b") + "\", \"z\": 1 }");

	EXPECT_EQ(totals(got), "|Trace Event JSON|2|0|0");
	EXPECT_EQ(got.fields, (Strings{ "\"\\/<\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80|7", "b|7" }));
}

TEST(TraceJson, FindsTheKeyAfterOtherEventsAndNotInsideThem)
{
	std::string json = "{\"traceEvents\":[";

	for (int i = 0; i < 3000; i++)
		json += R"({"name":"}]\\","args":{"systemTraceEvents":"\"}]"}},)";
	json += R"({}],"note":"systemTraceEvents","systemTraceEvents":")";
	for (int i = 0; i < 3000; i++)
		json += json_line("\\u003c") + "\\n";
	EXPECT_EQ(totals(read_text(json + "\"}")), "|Trace Event JSON|3000|0|0");
}

TEST(TraceJson, RefusesMissingOrDamagedText)
{
	const std::string none = "t:0: this Trace Event JSON has no ftrace text in a string "
				 "systemTraceEvents";
	const std::string start = "{\"systemTraceEvents\":\"" + json_line("a") + "\\n";

	EXPECT_EQ(read_text(R"({"traceEvents":[]})").error, none);
	EXPECT_EQ(read_text(R"([{"name":"a","ph":"X"}])").error, none);
	EXPECT_EQ(read_text(R"({"systemTraceEvents":{"name":"ETW"}})").error, none);
	EXPECT_EQ(read_text(start).error, "t:0: the string systemTraceEvents is cut short");
	EXPECT_EQ(read_text(start + "\\q" + json_line("b") + "\"}").error,
		  "t:0: the string systemTraceEvents has an invalid escape");
}

std::string record(const std::string &task, int time_us, const std::string &rest)
{
	return task + " [002] 3.00000" + std::to_string(time_us) +
	       ": PERF_RECORD_SWITCH_CPU_WIDE " + rest + "\n";
}

TEST(PerfSwitches, MakesOneSwitchOfEachPair)
{
	Reading got = read_text(record("swapper 0", 1, "OUT preempt  next pid/tid:    40/41   ") +
				record("Mill 2 41", 2, "IN           prev pid/tid:     0/0    ") +
				record("Mill 2 41", 3, "OUT preempt  next pid/tid:    50/50   ") +
				record("moss 50", 4, "IN           prev pid/tid:    40/41   ") +
				record("moss 50", 5, "OUT          next pid/tid:    40/41   ") +
				record("Mill 2 41", 6, "IN           prev pid/tid:    50/50   ") +
				record(":-1 -1", 7, "OUT          next pid/tid:     0/0    ") +
				record("swapper 0", 8, "IN           prev pid/tid:    -1/-1   "));

	EXPECT_EQ(totals(got), "|perf script|8|0|0");
	EXPECT_EQ(got.fields, (Strings{ "swapper|0|120|runnable|Mill 2|41|120",
					"Mill 2|41|120|preempted|moss|50|120",
					"moss|50|120|blocked|Mill 2|41|120",
					"Mill 2|41|120|dead|swapper|0|120" }));
	EXPECT_EQ(context_of(got.events.at(1)), "41|40|2|3000004000|-|0");
}

TEST(PerfSwitches, TellsALastLineThatIsWholeFromACutOne)
{
	const std::string text = record("reed 41", 1, "IN           prev pid/tid:     0/0    ") +
				 record("moss 50", 2, "IN           prev pid/tid:    40/41");

	for (size_t cut : { 1, 2 }) {
		Reading got = read_text(text.substr(0, text.size() - cut));

		EXPECT_EQ(join(got.events.size(), got.summary.last_line_cut),
			  cut == 1 ? "2|0" : "1|1");
	}
}

TEST(PerfSwitches, PrefersTheTracepoint)
{
	Reading got = read_text("reed 7 [002] 3.000001: sched:" + switch_to("9") + "\n" +
				record("reed 7", 2, "OUT          next pid/tid:     9/9    ") +
				record("moss 9", 3, "IN           prev pid/tid:     7/7    "));

	EXPECT_EQ(got.counts, (Counts{ { "sched_switch", 1 } }));
	EXPECT_EQ(got.events.size(), 1U);
}

TEST(PerfSwitches, RefusesThoseOfSingleTasks)
{
	for (const std::string columns : { "reed 7 [002] 3.000001: ", "reed 7 3.000001: " }) {
		Reading got = read_text(log_of(columns, { "1000 cpu-clock: 401000 main",
							  "PERF_RECORD_SWITCH OUT preempt" }));

		EXPECT_NE(got.error, "");
		EXPECT_EQ(got.hint, "Record with: perf record -a -e sched:sched_switch");
	}
}

} // namespace
