// SPDX-License-Identifier: GPL-2.0-only
/* The grammar of ftrace text. */
#include <random>

#include "reading.h"

namespace {

const std::string header = "# tracer: nop\n#\n"
			   "# entries-in-buffer/entries-written: 2/2   #P:4\n";

struct Sample {
	std::string record;
	trace_event_type type;
	std::string fields;
};

std::vector<Sample> samples()
{
	return {
		{ switch_to("9"), TRACE_SCHED_SWITCH, "reed|7|120|blocked|moss|9|120" },
		{ "sched_waking: comm=moss pid=4194304 prio=-1 target_cpu=008", TRACE_SCHED_WAKING,
		  "moss|4194304|-1|8" },
		{ "sched_wakeup: comm=moss pid=9 prio=98 success=1 target_cpu=4095",
		  TRACE_SCHED_WAKEUP, "moss|9|98|4095" },
		{ "sched_wakeup_new: comm=org.example.a.long.name pid=9 prio=120 target_cpu=002",
		  TRACE_SCHED_WAKEUP_NEW, "org.example.a.long.name|9|120|2" },
		{ "sched_migrate_task: comm=moss pid=9 prio=120 orig_cpu=3 dest_cpu=12 load=40",
		  TRACE_SCHED_MIGRATE_TASK, "moss|9|3|12" },
		{ "sched_process_fork: comm=reed pid=7 child_comm= child_pid=81",
		  TRACE_SCHED_PROCESS_FORK, "reed|7||81" },
		{ "sched_process_exec: filename=/opt/my tools/x pid=1 old_pid=2 pid=7 old_pid=81",
		  TRACE_SCHED_PROCESS_EXEC, "/opt/my tools/x pid=1 old_pid=2|7|81" },
		{ "sched_process_exit: comm=reed pid=7 prio=120 group_dead=true",
		  TRACE_SCHED_PROCESS_EXIT, "reed|7" },
		{ "task_newtask: pid=8 comm=reed clone_flags=10100 oom_score_adj=-1000",
		  TRACE_TASK_NEWTASK, "reed|8|65792" },
		{ "rseq_update: cpu_id=1 node_id=0 mm_cid=13", TRACE_RSEQ_UPDATE, "13" },
		{ "rseq_update: cpu_id=1", TRACE_RSEQ_UPDATE, "-1" },
		{ "hrtimer_start: hrtimer=ffffffffffffffff function=hrtick "
		  "expires=9223372036854775807 softexpires=50 mode=ABS|PINNED|HARD was_armed=1",
		  TRACE_HRTIMER_START, "18446744073709551615|hrtick|9223372036854775807|50|10|1" },
		{ "hrtimer_start: hrtimer=00000010 function=f [kvm] expires=6 softexpires=5 "
		  "mode=REL|SOFT",
		  TRACE_HRTIMER_START, "16|f|6|5|5|-1" },
		{ "hrtimer_start: hrtimer=10 function=f.cfi_jt expires=6 softexpires=5 mode=0x1a",
		  TRACE_HRTIMER_START, "16|f|6|5|26|-1" },
		{ "hrtimer_start: hrtimer=10 function=f expires=6 softexpires=55",
		  TRACE_HRTIMER_START, "16|f|6|55|-1|-1" },
		{ "hrtimer_cancel: hrtimer=00000000000000ff", TRACE_HRTIMER_CANCEL, "255|" },
		{ "hrtimer_expire_entry: hrtimer=ff function=tick_nohz_handler now=10000499123",
		  TRACE_HRTIMER_EXPIRE_ENTRY, "255|tick_nohz_handler|10000499123" },
		{ "hrtimer_expire_exit: hrtimer=ff", TRACE_HRTIMER_EXPIRE_EXIT, "255|" },
		{ "hrtimer_setup: hrtimer=ff clockid=CLOCK_BOOTTIME mode=REL|PINNED",
		  TRACE_HRTIMER_SETUP, "255|7|3" },
		{ "hrtimer_setup: hrtimer=ff clockid=0x9 mode=0x19", TRACE_HRTIMER_SETUP,
		  "255|9|25" },
		{ "hrtimer_start_expired: hrtimer=00000000000000ff", TRACE_HRTIMER_START_EXPIRED,
		  "255|" },
		{ "hrtimer_rearm: next_event=9223372036854775807 deferred=1", TRACE_HRTIMER_REARM,
		  "9223372036854775807|1" },
		{ "tlb_flush: pages:0 reason:remote wrong CPU (5)", TRACE_TLB_FLUSH, "0|5" },
		{ "ipi_send_cpumask: cpumask=1-3,10,64 callsite=kick+0x1/0x9 callback=0x0",
		  TRACE_IPI_SEND_CPUMASK, "{ 1 2 3 10 64 }|kick|" },
		{ "ipi_send_cpumask: cpumask=12 callsite=kick+0x1/0x9 callback=0x0",
		  TRACE_IPI_SEND_CPUMASK, "{ 12 }|kick|" },
		{ "local_timer_entry: vector=236", TRACE_LOCAL_TIMER_ENTRY, "" },
		{ "local_timer_exit: vector=236", TRACE_LOCAL_TIMER_EXIT, "" },
		{ "hrtimer_rearm: (tick_program_event+0x0/0x70) next_event=4000000",
		  TRACE_HRTIMER_REARM, "4000000|0" },
		{ "softirq_entry: vec=7 [action=SCHED]", TRACE_SOFTIRQ_ENTRY, "" },
		{ "tlb_flush: pages:-1 reason:local mm shootdown (3)", TRACE_TLB_FLUSH, "-1|3" },
		{ "tlb_flush: pages:33 reason:remote shootdown (1)", TRACE_TLB_FLUSH, "33|1" },
		{ "local_timer_entry: (hrtimer_interrupt+0x0/0x2c0)", TRACE_LOCAL_TIMER_ENTRY, "" },
		{ "local_timer_exit: (timer_handler+0x3c/0x50 <- hrtimer_interrupt)",
		  TRACE_LOCAL_TIMER_EXIT, "" },
		{ "flush_mm: (flush_tlb_mm_range+0x0/0x140) mm=0xffff888001 start=0x200000 "
		  "end=0x800000 shift=21 freed_tables=1",
		  TRACE_FLUSH_CALL, "3|1" },
		{ "flush_mm: (flush_tlb_mm_range+0x0/0x140) mm=0xffff888001 start=0x0 "
		  "end=0xffffffffffffffff shift=0 freed_tables=0",
		  TRACE_FLUSH_CALL, "-1|0" },
		{ "flush_batch: (arch_tlbbatch_flush+0x0/0xf0) cpus={0x6}", TRACE_FLUSH_CALL,
		  "-1|0" },
		{ "set_affinity: (sched_setaffinity+0x0/0x1a0) pid=0 mask={0x1,0x4,0x0}",
		  TRACE_AFFINITY, "7|{ 0 66 }" },
		{ "ipi_send_cpu: cpu=70 callsite=wakeup_preempt+0x36/0x70 callback=0x0",
		  TRACE_IPI_SEND_CPU, "{ 70 }|wakeup_preempt|" },
		{ "ipi_send_cpumask: cpumask=00000000,00000002,80000000,00000048 "
		  "callsite=kick+0x1/0x9 [kvm] callback=ack+0x0/0x10",
		  TRACE_IPI_SEND_CPUMASK, "{ 3 6 63 65 }|kick|ack" },
		{ "csd_queue_cpu: cpu=2 callsite=send+0x2e/0x120 func=flush_tlb_func csd=a0",
		  TRACE_CSD_QUEUE_CPU, "160|flush_tlb_func|send|2" },
		{ "csd_function_entry: func=flush_tlb_func, csd=a0", TRACE_CSD_FUNCTION_ENTRY,
		  "160|flush_tlb_func||1" },
		{ "csd_function_exit: func=ack [kvm], csd=0000000000000000",
		  TRACE_CSD_FUNCTION_EXIT, "0|ack||1" },
		{ "tracing_mark_write: affinity pid=9 mask=0x10000000000000003", TRACE_AFFINITY,
		  "9|{ 0 1 64 }" },
		{ "tracing_mark_write+0x5c/0x90: affinity pid=0 mask=0x4", TRACE_AFFINITY,
		  "7|{ 2 }" },
	};
}

TEST(Ftrace, DecodesEachEvent)
{
	for (const Sample &sample : samples()) {
		Reading got = read_text(line(sample.record));

		ASSERT_EQ(got.fields, Strings{ sample.fields }) << sample.record << got.error;
		EXPECT_EQ(got.events[0].type, sample.type) << sample.record;
	}
}

TEST(Ftrace, DecodesWhatTheOptionFieldsPrints)
{
	const Sample by_fields[] = {
		{ "hrtimer_start: hrtimer=some_timer+0x0/0x40 (-2) function=f+0x0/0x30 [kvm] (-9) "
		  "expires=0x6 (6) softexpires=0x5 (5) mode=0x2 (2) was_armed=(1)",
		  TRACE_HRTIMER_START, "18446744073709551614|f|6|5|2|1" },
		{ "csd_queue_cpu: cpu=0x2 (2) callsite=send+0x2e/0x120 (-7) func=f+0x0/0x9 (-8) "
		  "csd=0xa0 (160)",
		  TRACE_CSD_QUEUE_CPU, "160|f|send|2" },
		{ "ipi_send_cpumask: cpumask=<INVALID-TYPE> callsite=f+0x1/0x9 (-3) callback=0x0 (0)",
		  TRACE_IPI_SEND_CPUMASK, "{ }|f|" },
	};

	for (const Sample &sample : by_fields)
		EXPECT_EQ(read_text(line(sample.record)).fields, Strings{ sample.fields });
}

TEST(Ftrace, PassesOverFunctionsWithArguments)
{
	Reading got = read_text(line(switch_to("9")) + line("idle_cpu(cpu=3) <-irq_exit_rcu"));

	EXPECT_EQ(join(got.summary.events, got.summary.unreadable_lines), "1|0");
}

TEST(Ftrace, ClassifiesTaskStates)
{
	const std::pair<std::string, std::string> states[] = {
		{ "R", "runnable" }, { "R+", "preempted" }, { "S+", "preempted" },
		{ "I", "blocked" },  { "t", "blocked" },    { "D|K", "blocked" },
		{ "X", "dead" },     { "Z", "dead" },	    { "x|K", "dead" },
	};

	for (const auto &[text, state] : states) {
		std::string record = switch_to("9");

		record.replace(record.find("=S ") + 1, 1, text);
		EXPECT_EQ(read_text(line(record)).fields,
			  Strings{ "reed|7|120|" + state + "|moss|9|120" });
	}
}

TEST(Ftrace, ReadsEachDialectOfTheColumns)
{
	const std::pair<std::string, std::string> dialects[] = {
		{ "  a-7 [003] 123456.000100", "7|-1|3|123456000100000|-|0" },
		{ "a-7 [003] dNh3 1.000000001", "7|-1|3|1000000001|+dnh|3" },
		{ "a-7\t[003]\tD.Ha1\t1.5", "7|-1|3|1500000000|+dhs|10" },
		{ "a-7 [003] b.s1. 1.000002", "7|-1|3|1000002000|+s|1" },
		{ "a-7 [003] d.Z.. 1.000002", "7|-1|3|1000002000|+dhz|0" },
		{ "a-7 [003] d..21. 1.000002", "7|-1|3|1000002000|+d|2" },
		{ "a-7 [003] d..h2. 1.000002", "7|-1|3|1000002000|+dh|2" },
		{ "a-7 [003] dnLs412 1.000002", "7|-1|3|1000002000|+dnls|4" },
		{ "a-7 [003] dlh2. 1.000002", "7|-1|3|1000002000|+dlh|2" },
		{ "a-7 [003] dL.2. 1.000002", "7|-1|3|1000002000|+dnl|2" },
		{ "a-7 [003] .b... 1.000002", "7|-1|3|1000002000|+nl|0" },
		{ "a-7 [003] bB.1. 1.000002", "7|-1|3|1000002000|+nl|1" },
		{ "a-7 [003] dp.1. 1.000002", "7|-1|3|1000002000|+dn|1" },
		{ "a-7 [003]-0xb 1.000002", "7|-1|3|1000002000|+dlh|0" },
		{ "a-7 [003] ....1..1 1.000002", "7|-1|3|1000002000|+|1" },
		{ "a-7   (    5) [1024] .... 1.000002", "7|5|1024|1000002000|+|0" },
		{ "<idle>-0 (-------) [000] ..... 1.000002", "0|-1|0|1000002000|+|0" },
		{ "<...>-7 (-----) [000] 1.000002", "7|-1|0|1000002000|-|0" },
		{ "#1-7 [000] 9223372036.854775807", "7|-1|0|9223372036854775807|-|0" },
		{ "a-7 [002] d..1 52000100250", "7|-1|2|52000100250|+d|1" },
	};

	for (const auto &[columns, expected] : dialects) {
		Reading got = read_text(columns + ": " + switch_to("9") + "\n");

		ASSERT_EQ(got.events.size(), 1U) << columns << got.error;
		EXPECT_EQ(context_of(got.events[0]), expected);
		EXPECT_EQ(got.summary.integer_timestamps, columns == "a-7 [002] d..1 52000100250");
	}
}

TEST(Ftrace, CountsEveryEventAndSkipsWhatIsNone)
{
	Reading got = read_text(
		"# tracer: function\n" + line("ce_program: (f+0x0/0xf0) expires=5 force=0") +
		line("tracing_mark_write: b-3 [002] 4.000000: " + switch_to("66")) +
		line("tracing_mark_write: affinity pid=9 is next") + line("tracing_mark_write:") +
		line("wake_up <-kick") + line("wake_up+0x4/0x10 <-kick+0x8/0x20") +
		line("wake_up") + line("<stack trace>") + " => kick+0x8/0x20\n" +
		line("sys_read(fd: 3)") + line("sys_read -> 0x1") + "# " + line(switch_to("67")) +
		line(switch_to("0")));

	EXPECT_EQ(got.counts, (Counts{ { "ce_program", 1 },
				       { "sched_switch", 1 },
				       { "sys_enter_read", 1 },
				       { "sys_exit_read", 1 },
				       { "tracing_mark_write", 3 } }));
	ASSERT_EQ(got.events.size(), 1U);
	EXPECT_EQ(got.events[0].line, 14U);
	EXPECT_EQ(got.summary.events, 7U);
	EXPECT_EQ(got.summary.tasks, 1U);
	EXPECT_EQ(got.summary.unreadable_lines, 0U);
}

TEST(Ftrace, SummarisesCpusAndTimes)
{
	Reading got = read_text(header + "a-7 [002] 5.000000: x: y\na-7 [000] 4.000000: x: y\n" +
				line("ipi_send_cpu: cpu=90 callsite=f callback=g") +
				"a-7 [000] 6.000000: x: y\n");

	EXPECT_STREQ(got.summary.format, "ftrace");
	EXPECT_EQ(got.summary.declared_cpus, 4U);
	EXPECT_EQ(got.summary.highest_cpu, 90);
	EXPECT_EQ(got.summary.first_time_ns, 4000000000);
	EXPECT_EQ(got.summary.last_time_ns, 10000500000);
}

TEST(Ftrace, DeliversLossMarkers)
{
	Reading got = read_text("# entries-in-buffer/entries-written: 10/25   #P:8\n" +
				line("x: y") + "##### CPU 5 buffer started ####\n" +
				"CPU:2 [LOST 300 EVENTS]\nCPU:3 [LOST EVENTS]\n");

	ASSERT_EQ(got.fields, (Strings{ "-1|1", "300|0", "-1|0" }));
	EXPECT_EQ(context_of(got.events[0]), "0|-1|5|10000500000|-|0");
	EXPECT_EQ(got.events[1].cpu, 2U);
	EXPECT_EQ(got.summary.lost_events, 315U);
	EXPECT_EQ(got.summary.overwritten_events, 15U);
	EXPECT_EQ(got.summary.loss_markers, 3U);
}

std::string replace_all(std::string text, const std::string &from, const std::string &to)
{
	for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
		text.replace(at, from.size(), to);
	return text;
}

TEST(Ftrace, ReadsFilesAsPeopleSaveThem)
{
	const std::string clean = header + line(switch_to("9")) + line(switch_to("10"));
	const Strings saved = {
		"\xef\xbb\xbf" + clean,
		"root@box:~# cat /sys/kernel/tracing/trace\n" + clean,
		"[run 2] Slow start, 4 CPUs: 12:30\n\n" + clean,
		replace_all(clean, "\n", "\r\n"),
		replace_all(clean, "\n", "\r\r\n"),
		replace_all(clean, "\n", "\r"),
		replace_all(clean, "next_prio=120", "next_prio=120 <- caf\xc3\xa9"),
		replace_all(clean, "\n", " \t\n\n  \n    "),
		replace_all(clean, "\n", "\\n\\\n"),
		replace_all(clean, " ", "\xc2\xa0"),
		replace_all(clean, "switch", "\033[01;31m\033[Kswitch\033[m\033[K"),
		clean.substr(0, clean.size() - 1),
	};

	for (const std::string &text : saved) {
		Reading got = read_text(text);

		EXPECT_EQ(got.fields, (Strings{ "reed|7|120|blocked|moss|9|120",
						"reed|7|120|blocked|moss|10|120" }))
			<< text;
		EXPECT_EQ(join(got.error, got.summary.declared_cpus, got.summary.unreadable_lines),
			  "|4|0")
			<< text;
	}
	EXPECT_FALSE(read_text(saved.back()).summary.last_line_cut);
}

TEST(Ftrace, CountsUnreadableLinesAndShowsTheFirst)
{
	std::string good = line(switch_to("9"));
	Reading got = read_text(good + line("sched_waking: comm=\a pid=9") + "noise\n" +
				good.substr(0, good.size() - 2) + good +
				line("ipi_send_cpumask: cpumask=0000000f,3 callsite=f callback=g") +
				good);

	EXPECT_EQ(got.counts, (Counts{ { "sched_switch", 2 } }));
	EXPECT_EQ(got.summary.unreadable_lines, 4U);
	EXPECT_EQ(got.summary.first_unreadable_line, 2U);
	EXPECT_STREQ(got.summary.first_unreadable_cause, "sched_waking has no valid prio field");
	EXPECT_STREQ(got.summary.first_unreadable_text,
		     "reed-7       [001] d..2.    10.000500: sched_waking: comm=? pid=9");
}

TEST(Ftrace, NeverReadsACutLineAsAShorterOne)
{
	const std::string first = line(switch_to("9"));
	Strings lasts = { "CPU:1 [LOST 300 EVENTS]\n", line("ce_program:") };

	for (const Sample &sample : samples())
		lasts.push_back(line(sample.record));
	for (const std::string &last : lasts) {
		for (size_t kept = 1; kept < last.size() - 1; kept++) {
			Reading got = read_text(first + last.substr(0, kept));

			/* A cut inside a symbol's offset loses nothing. */
			if (last.find('+', last.find(" callback=")) < kept) {
				ASSERT_EQ(got.fields, read_text(first + last).fields);
				continue;
			}
			ASSERT_EQ(join(got.error, got.summary.events, got.events.size(),
				       got.summary.last_line_cut, got.summary.unreadable_lines),
				  "|1|1|1|0")
				<< last.substr(0, kept);
		}
	}
}

TEST(Ftrace, ALastLineThatShowsItsEndNeedsNoNewline)
{
	for (const char *record : { "ce_program: expires=55", "tracing_mark_write: E|7",
				    "hrtimer_expire_entry: hrtimer=ff function=f now=10000499123",
				    "hrtimer_expire_entry: hrtimer=0xff now=4 function=f/0x0",
				    "ipi_send_cpu: cpu=1 callsite=f callback=0x0",
				    "csd_function_exit: func=f, csd=ffff000000000010" }) {
		std::string text = line(record);

		text.pop_back();
		EXPECT_EQ(read_text(text).summary.events, 1U) << record;
	}
}

TEST(Ftrace, RefusesImpossibleNumbers)
{
	const std::string cpus = ", outside the limit of 4096 CPUs";
	const std::string range = ", which is out of range";
	const std::string wraps = "18446744073709551617"; /* to 1 */
	const std::pair<std::string, std::string> cases[] = {
		{ "a-7 [4000000000] 1.0: x: y\n", "the event has CPU 4000000000" + cpus },
		{ "a-7 [4096] 1.0: x: y\n", "the event has CPU 4096" + cpus },
		{ "a-7 [" + wraps + "] 1.0: x: y\n", "the event has CPU " + wraps + cpus },
		{ "a-4294967297 [0] 1.0: x: y\n", "the event has task id 4294967297" + range },
		{ "a-7 (4194305) [0] 1.0: x: y\n", "the event has TGID 4194305" + range },
		{ "a-7 [0] 9223372036.854775808: x: y\n",
		  "the event has time 9223372036.854775808" + range },
		{ "a-7 [0] " + wraps + ": x: y\n", "the event has time " + wraps + range },
		{ "# entries-in-buffer/entries-written: 1/1 #P:4000000000\n",
		  "the header has #P 4000000000" + cpus },
		{ "CPU:4000000000 [LOST EVENTS]\n", "the loss marker has CPU 4000000000" + cpus },
		{ "##### CPU 4096 buffer started ####\n", "the loss marker has CPU 4096" + cpus },
		{ "CPU:1 [LOST " + wraps + " EVENTS]\n",
		  "the loss marker has count " + wraps + range },
		{ "CPU:1 [LOST 9223372036854775807 EVENTS]\n",
		  "the total of lost events is out of range" },
		{ line(switch_to("-9")), "sched_switch has next_pid -9" + range },
		{ line("sched_wakeup: comm=a pid=1 prio=1 target_cpu=4000000000"),
		  "sched_wakeup has target_cpu 4000000000" + cpus },
		{ line("sched_migrate_task: comm=a pid=1 prio=1 orig_cpu=0 dest_cpu=4096"),
		  "sched_migrate_task has dest_cpu 4096" + cpus },
		{ line("rseq_update: cpu_id=4000000000"),
		  "rseq_update has cpu_id 4000000000" + cpus },
		{ line("ipi_send_cpu: cpu=4096 callsite=f callback=g"),
		  "ipi_send_cpu has cpu 4096" + cpus },
		{ line("tracing_mark_write: affinity pid=1 mask=0x1" + std::string(1024, '0')),
		  "tracing_mark_write has mask 1" + std::string(31, '0') + "..." + cpus },
		{ line("hrtimer_cancel: hrtimer=10000000000000001"),
		  "hrtimer_cancel has hrtimer 10000000000000001" + range },
		{ line("hrtimer_expire_entry: hrtimer=1 function=f now=9223372036854775808"),
		  "hrtimer_expire_entry has now 9223372036854775808" + range },
		{ "a-7 [0] 55: x: y\n", "the timestamps change between seconds and bare integers" },
	};

	for (const auto &[text, cause] : cases)
		EXPECT_EQ(read_text(line("x: y") + "CPU:0 [LOST 1 EVENTS]\n" + text).error,
			  "t:3: " + cause);
}

TEST(Ftrace, CapsDistinctEventNames)
{
	std::string text;

	for (int i = 0; i < TRACE_MAX_EVENT_NAMES; i++)
		text += line("e" + std::to_string(i) + ": x");
	EXPECT_EQ(read_text(text + line("e1: x")).counts.at("e1"), 2U);
	EXPECT_EQ(read_text(text + line("more: x")).error,
		  "t:8193: more than the limit of 8192 distinct event names");
}

/* Writes lines as the kernel does, with names made of pieces of the grammar. */
class HostileTrace {
public:
	std::string text;
	Strings contexts, fields;

	explicit HostileTrace(unsigned int seed) : random(seed)
	{
		for (int i = 0; i < 200; i++) {
			add_columns();
			add_record();
		}
	}

private:
	std::mt19937 random;

	std::string number(unsigned int limit)
	{
		return std::to_string(random() % limit);
	}

	static std::string pad(const std::string &text, size_t width, char filler)
	{
		return std::string(width - std::min(width, text.size()), filler) + text;
	}

	std::string name()
	{
		std::istringstream list(
			" ,-,-1,[,], [003] ,(,( 12),:,: ,=,==>,#,7,1.5: ,caf\xc3\xa9,\xff,"
			"\t,<idle>,-1 [0] 2: x: ,-1 [9999] 2: ,-1 [0] 2: a:b:,CPU:1 [LOST ,=> ,"
			" pid=3, prio=4, prev_pid=5, next_pid=6, child_pid=8, clone_flags=f,"
			" ==> next_comm=, comm=");
		Strings pieces;
		std::string name;

		for (std::string piece; std::getline(list, piece, ',');)
			pieces.push_back(piece);
		for (unsigned int count = random() % 5; count; count--)
			name += pieces[random() % pieces.size()];
		return name.substr(0, 15);
	}

	void add_columns()
	{
		std::string tid = number(TRACE_MAX_TID), cpu = number(TRACE_MAX_CPUS);
		std::string tgid = random() % 2 ? number(TRACE_MAX_TID) : "-1";
		std::string seconds = std::to_string(contexts.size() * contexts.size() * 20);
		std::string micros = number(1000000);
		bool flags = random() % 2;

		text += pad(name(), 16, ' ') + "-" + tid + std::string(8 - tid.size(), ' ');
		text += tgid == "-1" ? "" : "(" + pad(tgid, 7, ' ') + ") ";
		text += "[" + pad(cpu, 3, '0') + (flags ? "] d.h2. " : "] ");
		text += pad(seconds, 5, ' ') + "." + pad(micros, 6, '0') + ": ";
		contexts.push_back(
			join(tid, tgid, cpu,
			     std::stoll(seconds) * 1000000000 + std::stoll(micros) * 1000,
			     flags ? "+dh|2" : "-|0"));
	}

	void add_record()
	{
		std::string a = name(), b = name(), x = number(TRACE_MAX_TID), y = number(100);
		const std::pair<std::string, std::string> records[] = {
			{ "sched_switch: prev_comm=" + a + " prev_pid=" + x +
				  " prev_prio=9 prev_state=R+ ==> next_comm=" + b +
				  " next_pid=" + y + " next_prio=120",
			  join(a, x, 9, "preempted", b, y, 120) },
			{ "sched_waking: comm=" + a + " pid=" + x + " prio=120 target_cpu=0" + y,
			  join(a, x, 120, y) },
			{ "sched_migrate_task: comm=" + a + " pid=" + x +
				  " prio=1 orig_cpu=0 dest_cpu=" + y,
			  join(a, x, 0, y) },
			{ "sched_process_fork: comm=" + a + " pid=" + y + " child_comm=" + b +
				  " child_pid=" + x,
			  join(a, y, b, x) },
			{ "sched_process_exec: filename=" + a + b + " pid=" + x + " old_pid=" + y,
			  join(a + b, x, y) },
			{ "sched_process_exit: comm=" + a + " pid=" + x + " prio=120", join(a, x) },
			{ "task_newtask: pid=" + x + " comm=" + a +
				  " clone_flags=100 oom_score_adj=0",
			  join(a, x, 256) },
		};
		const auto &[record, expected] = records[random() % std::size(records)];

		text += record + "\n";
		fields.push_back(expected);
	}
};

TEST(Ftrace, HostileNamesChangeNothing)
{
	for (unsigned int seed = 0; seed < 60; seed++) {
		HostileTrace trace(seed);
		Reading got = read_text(trace.text);

		ASSERT_EQ(got.events.size(), trace.fields.size())
			<< "seed " << seed << ": " << got.error
			<< got.summary.first_unreadable_text;
		for (size_t i = 0; i < got.events.size(); i++) {
			ASSERT_EQ(context_of(got.events[i]), trace.contexts[i]) << "seed " << seed;
			ASSERT_EQ(got.fields[i], trace.fields[i]) << "seed " << seed;
		}
	}
}

TEST(Ftrace, DamageToOneLineSparesTheOthers)
{
	const std::string last = line(switch_to("4242"));
	const std::string alphabet = " -=:,.[]()0919fx|+\t\xc2\033";
	const std::vector<Sample> all = samples();
	std::mt19937 random(1);

	for (int round = 0; round < 5000; round++) {
		std::string text = line(all[random() % all.size()].record);

		for (int edits = 0; edits < 3; edits++) {
			size_t at = random() % (text.size() - 3), removed = random() % 3;
			size_t added = random() % 3;

			text.replace(at, removed, added, alphabet[random() % alphabet.size()]);
		}
		Reading got = read_text(last + text.append(last));

		if (!got.error.empty()) {
			ASSERT_EQ(got.error.substr(0, 4), "t:2:") << text;
			continue;
		}
		/* A damaged timestamp can sort its line after the last. */
		size_t spared = got.events.size() - 1 - (got.events.back().line == 2);

		ASSERT_EQ(join(got.events.at(spared).line, got.fields.at(spared)),
			  "3|reed|7|120|blocked|moss|4242|120")
			<< text;
	}
}

} // namespace
