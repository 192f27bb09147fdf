// SPDX-License-Identifier: GPL-2.0-only
/* What trace-cmd, perf and systrace make of the kernel's text. */
#include "reading.h"

namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

const std::string reed_to_moss = "reed|7|120|blocked|moss|9|120";

std::string report(const std::string &record)
{
	return "            reed-7     [001]    10.000500: " + record + "\n";
}

std::string perf(const std::string &record, const std::string &task = "reed     7")
{
	return "            " + task + " [001]    10.000500: " + record + "\n";
}

Reading read_cleanly(const std::string &text)
{
	Reading got = read_text(text);

	EXPECT_EQ(join(got.error, got.summary.first_unreadable_text, got.summary.last_line_cut),
		  "||0")
		<< text;
	return got;
}

TEST(Dialects, RewordedAndRawFields)
{
	const Cases cases = {
		{ "sched_switch:   reed:7 [120] S ==> moss:9 [120]", reed_to_moss },
		{ "sched_switch:   k: v ==> z:7 [-1] R ==> a:1 [2]:9 [0]",
		  "k: v ==> z|7|-1|runnable|a:1 [2]|9|0" },
		{ "sched_switch:   prev_comm=x:7 [120] S ==> :9 [120]",
		  "prev_comm=x|7|120|blocked||9|120" },
		{ "sched_switch:   prev_comm=reed prev_pid=7 prev_prio=120 prev_state=1 "
		  "next_comm=moss next_pid=9 next_prio=120",
		  reed_to_moss },
		{ "sched_switch: [FAILED TO PARSE] prev_comm=reed prev_pid=0x7 prev_prio=0xffffffff "
		  "prev_state=0x100 next_comm=moss next_pid=0x9 (9) next_prio=0x78 (120)",
		  "reed|7|-1|preempted|moss|9|120" },
		{ "sched_wakeup:   pool 1:2:9 [98] success=1 CPU:008", "pool 1:2|9|98|8" },
		{ "sched_wakeup_new: moss:9 [120]<CANT FIND FIELD success> CPU:003",
		  "moss|9|120|3" },
		{ "sched_process_fork:  parent_comm=reed parent_pid=7 child_comm=moss child_pid=9",
		  "reed|7|moss|9" },
		{ "hrtimer_start:  hrtimer=0x10 function=hrtick/0x0 expires=6 softexpires=5",
		  "16|hrtick|6|5|-1|-1" },
		{ "hrtimer_start:  hrtimer=0x10 function=f expires=6 softexpires=5 mode=10 was_armed=1",
		  "16|f|6|5|10|1" },
		{ "hrtimer_expire_entry: hrtimer=0x10 now=4 function=0xc010", "16|0xc010|4" },
		{ "tlb_flush:  pages=-1 reason=local mm shootdown (3)", "-1|3" },
		{ "tlb_flush:  reason=4 pages=0xffffffffffffffff", "-1|4" },
		{ "ipi_send_cpumask:  cpumask=1,4,62-64 callsite=f+0x1b callback=(nil)",
		  "{ 1 4 62 63 64 }|f|" },
		{ "ipi_send_cpumask:  cpumask=00000000,00000012 callsite=f callback=g",
		  "{ 1 4 }|f|g" },
		{ "ipi_send_cpumask:  cpumask=ARRAY[12, 00, 01] callsite=f callback=g",
		  "{ 1 4 16 }|f|g" },
		{ "ipi_send_cpumask:  cpumask=524320 callsite=f callback=g", "{ }|f|g" },
		{ "csd_function_entry:  func=f csd=0xa0", "160|f||1" },
		{ "print:   tracing_mark_write: affinity pid=0 mask=0x5", "7|{ 0 2 }" },
		{ "print:   ip=0xc010 buf=affinity pid=9 mask=0x5", "9|{ 0 2 }" },
	};

	for (const auto &[record, fields] : cases)
		EXPECT_EQ(read_cleanly("cpus=2\n" + report(record)).fields, Strings{ fields })
			<< record;
}

TEST(Dialects, Columns)
{
	const Cases cases = {
		{ "side:     reed-7  [003]  1.000002: ", "7|-1|3|1000002000|-|0" },
		{ "reed-7  [003]123456.000002: (+1288) ", "7|-1|3|123456000002000|-|0" },
		{ "reed-7  [003]-0xd  1.000000002: ", "7|-1|3|1000000002|+dnh|0" },
		{ "x [003] -7      12dNh4.    1.000002: ", "7|-1|12|1000002000|+dnh|4" },
		{ "  a-1-7       0d..3   45us+: ", "7|-1|0|45000|+d|3" },
		{ "  reed-7       0.....    0us : ", "7|-1|0|0|+|0" },
		{ "Mill 2     7 [003] 1.000002: sched:", "7|-1|3|1000002000|-|0" },
		{ "a-1   5/7 [003] K  1.000002:  1 sched:", "7|5|3|1000002000|-|0" },
		{ ":-1    -1/-1 [003] 1.000002: sched:", "7|-1|3|1000002000|-|0" },
		{ ":-1    -1 [003] 1.000002: sched:", "7|-1|3|1000002000|-|0" },
		{ "[003] 1.000002: sched:", "7|-1|3|1000002000|-|0" },
		{ "odd -1 [003] 1.000002: ", "1|-1|3|1000002000|-|0" },
	};

	for (const auto &[columns, expected] : cases) {
		Reading got = read_cleanly(columns + switch_to("9") + "\n");

		ASSERT_EQ(got.fields, Strings{ reed_to_moss }) << columns;
		EXPECT_EQ(context_of(got.events[0]), expected) << columns;
		EXPECT_FALSE(got.summary.integer_timestamps);
	}
}

/* Each of @states is "TID STATE". Returns the first letter of each state as it was taken. */
std::string read_states(const Strings &states)
{
	std::string text, letters;

	for (const std::string &state : states)
		text += report("sched_switch:  a:" + state.substr(0, 1) + " [120] " +
			       state.substr(2) + " ==> b:9 [120]");
	for (const trace_event &event : read_cleanly(text).events)
		letters += "rpbd"[event.sched_switch.prev_state];
	return letters;
}

TEST(Dialects, EachKernelsStates)
{
	EXPECT_EQ(read_states({ "0 0", "7 1", "7 130", "7 64", "7 512", "7 2048" }), "rbbdbp");
	EXPECT_EQ(read_states({ "0 R", "7 t", "7 S|T", "7 D|T", "7 S|D", "7 4096" }), "rbddbp");
	EXPECT_EQ(read_states({ "0 S", "7 S", "7 D", "7 W", "7 X", "7 x" }), "rrbbdd");
	EXPECT_EQ(read_states({ "0 0", "7 128", "7 64", "7 16", "7 32", "7 256" }), "rbbddp");
	EXPECT_EQ(read_states({ "0 R", "7 W", "7 x", "7 Z", "7 X" }), "rbbdd");
}

TEST(Dialects, TheStartOfARewordedNameIsNoState)
{
	Reading got = read_cleanly(report("sched_switch:   Socket:7 [120] S ==> moss:9 [120]"));

	EXPECT_EQ(got.fields, Strings{ "Socket|7|120|blocked|moss|9|120" });
}

TEST(Dialects, TraceCmdHeadersAndLosses)
{
	Reading got =
		read_cleanly("$ trace-cmd report\nversion = 6\nCPU 0 is empty\na.dat: cpus=6\n" +
			     report(switch_to("9")) + "CPU:1 [12 EVENTS DROPPED]\n" +
			     "side:  CPU:2 [EVENTS DROPPED]\n" +
			     report("kernel_stack:   <stack trace >") + "=> f (c010)\n");

	EXPECT_EQ(got.fields, (Strings{ reed_to_moss, "12|0", "-1|0" }));
	EXPECT_EQ(join(got.summary.format, got.summary.declared_cpus), "trace-cmd report|6");
}

TEST(Dialects, LatencyHeaderAndAMarkerThatQuotesAnEvent)
{
	Reading got = read_cleanly(
		"# tracer: nop\n# nop latency trace v1.1.5 on 6.12\n"
		"# latency: 0 us, #2/9, CPU#0 | (M:preempt VP:0, KP:0, SP:0 HP:0 #P:4)\n"
		"    reed-7       1.....    3us!: tracing_mark_write: " +
		report(switch_to("66")));

	EXPECT_EQ(got.counts, (Counts{ { "tracing_mark_write", 1 } }));
	EXPECT_EQ(join(got.summary.declared_cpus, got.summary.lost_events), "4|7");
}

TEST(Dialects, PerfSamplesChainsAndLosses)
{
	Reading got = read_cleanly(
		"me@box:~$ perf script\n" + perf("  4000 cpu-cycles: ") +
		"\tffffffff81000010 idle+0x17 ([kernel.kallsyms])\n\t    7f00 [unknown] (a.out)\n\n" +
		perf("1 cycles:ppp:  ffffffff81000010 f") + perf("1 cpu/event=0x3c/u: ") +
		perf("sched:" + switch_to("9") + " ffffffff81000010 __schedule ([kernel])") +
		perf("sched:sched_wakeup/call-graph=no/: moss:9 [120] CPU:001") +
		perf("PERF_RECORD_COMM: moss:9/9") + perf("PERF_RECORD_LOST lost 31"));

	EXPECT_EQ(got.counts, (Counts{ { "cpu", 1 },
				       { "cpu-cycles", 1 },
				       { "cycles", 1 },
				       { "sched_switch", 1 },
				       { "sched_wakeup", 1 } }));
	EXPECT_EQ(got.fields, (Strings{ reed_to_moss, "moss|9|120|1", "31|0" }));
	EXPECT_STREQ(got.summary.format, "perf script");
}

TEST(Dialects, PerfInAPidNamespace)
{
	Reading got = read_cleanly(perf("sched:" + switch_to("9"), "reed 1") +
				   perf("tlb:tlb_flush: pages:1 reason:local (3)", "moss 2"));

	ASSERT_EQ(got.events.size(), 2U);
	EXPECT_EQ(join(got.events[0].tid, got.events[1].tid), "7|9");
}

TEST(Dialects, PerfWithoutTheCpuColumnGetsTheRightCommand)
{
	Reading got = read_text("reed 7 10.000500: sched:" + switch_to("9") + "\n");

	EXPECT_EQ(got.error,
		  "t:1: perf's line has no CPU or no time, and no event was found after it");
	EXPECT_NE(got.hint.find("-F trace:comm,pid,tid,cpu,time"), std::string::npos);
}

TEST(Dialects, SystracePage)
{
	const std::string open = "  <script class=\"trace-data\" type=\"application/text\">\n";
	const std::string viewer = "<!DOCTYPE html>\n<script>\n" +
				   std::string(3 * TRACE_MAX_LINE, 'x') + "\nfind('" + open +
				   line(switch_to("66")) + "</script>\n";
	Reading got = read_cleanly(
		viewer + open + "PROCESS DUMP\nUSER PID\nroot 1\n  </script>\n" + open +
		"# tracer: nop\n" + line("tracing_mark_write: </script>") + line(switch_to("9")) +
		"  </script>\n" + open + "{\"traceEvents\": []}  </script>\n</html>");

	ASSERT_EQ(got.fields, Strings{ reed_to_moss });
	EXPECT_EQ(join(got.summary.format, got.summary.events, got.events[0].line),
		  "systrace|2|15");
	EXPECT_EQ(read_cleanly(open + "# tracer: nop\n</script>-7 [001] 1.5: " + switch_to("9") +
			       " </script>")
			  .fields,
		  Strings{ reed_to_moss });
	EXPECT_EQ(read_text(viewer).error, "t:0: this HTML page has no block of kernel events");
}

TEST(Dialects, OldSystracePage)
{
	const std::string event = "  reed-7 [001] 10.000500: " + switch_to("9");

	EXPECT_EQ(read_cleanly("<html>\r\n<script>\r\n  var linuxPerfData = \"\\\r\n"
			       "# tracer: nop\\n\\\r\n" +
			       event + "\\n\\\r\n" + event + "\\n\";\r\n</script>\r\n")
			  .fields,
		  Strings(2, reed_to_moss));
}

TEST(Dialects, ATitleIsForgivenButABrokenEventIsNot)
{
	const std::string good = line(switch_to("9"));

	read_cleanly("Run 2, caf\xc3\xa9\n\n# cat trace_pipe\n" + good);
	EXPECT_EQ(read_text(good.substr(60) + good).summary.unreadable_lines, 1U);
	EXPECT_EQ(read_text(line("sched_switch: x") + good).summary.unreadable_lines, 1U);
}

TEST(Dialects, ARewordedLastLineNeedsNoNewlineButMustBeWhole)
{
	const std::string first = report(switch_to("9"));

	for (const char *record : { "sched_switch:   reed:7 [120] S ==> moss:91 [120]",
				    "sched_wakeup:   moss:9 [120] CPU:012" }) {
		const std::string last = report(record);

		for (size_t kept = 1; kept < last.size(); kept++)
			ASSERT_EQ(read_text(first + last.substr(0, kept)).events.size(),
				  kept == last.size() - 1 ? 2U : 1U)
				<< last.substr(0, kept);
	}
}

TEST(Dialects, ReadsLinux73sEventsAndFlagsInATraceDat)
{
	Reading got(trace_open(SCHEDLAB_SOURCE_DIR "/test/fuzz/corpus/trace_dat/v6-linux-7.3"));

	ASSERT_EQ(got.fields, (Strings{ "16|7|3", "16|", "2000000000|1" })) << got.error;
	/* The flags are 0x0b, 0x27 and 0x85. */
	EXPECT_EQ(context_of(got.events[0]), "7|-1|1|1000000000|+dlh|2");
	EXPECT_EQ(context_of(got.events[1]), "7|-1|1|1000000001|+dnl|2");
	EXPECT_EQ(context_of(got.events[2]), "7|-1|1|1000000002|+dn|2");
}

} // namespace
