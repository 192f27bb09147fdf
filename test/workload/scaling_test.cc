// SPDX-License-Identifier: GPL-2.0-only
// The generator's work for each operation, in basic blocks, at sizes ten times apart.
#include <cstring>
#include <functional>
#include <string>

#include <gtest/gtest.h>
#include <rtapp_run.h>

namespace {
// Room for the depth of the trees. A scan of a runqueue or of the CPUs needs several times as much.
constexpr double kMaxGrowth = 1.6;

uint64_t blocks;
} // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier): the compiler chooses the name
extern "C" void __sanitizer_cov_trace_pc()
{
	blocks++;
}

struct machines {
	uint64_t operations = 0;
};

bool machines_execute(machines *machines, const op *op)
{
	machines->operations++;
	return true;
}

namespace {
double work_per_operation(bool (*generate)(machines *, void *), void *context)
{
	machines sink;

	blocks = 0;
	EXPECT_TRUE(generate(&sink, context));
	EXPECT_GT(blocks, sink.operations);
	return static_cast<double>(blocks) / static_cast<double>(sink.operations);
}

double built_in_work(const workload *workload, uint32_t cpus)
{
	workload_run run = { workload, cpus, 1 };
	double work = work_per_operation(workload_generate, &run);

	// Most of hackbench's steps are messages, which are no operations and grow with the CPUs.
	return strcmp(workload->name, "hackbench") == 0 ? static_cast<double>(blocks) / cpus : work;
}

double rtapp_work(const std::string &tasks, uint32_t cpus = 8)
{
	std::string text = "{tasks: {" + tasks + "}}";
	rtapp_run run = {};
	rtapp file;

	EXPECT_TRUE(rtapp_parse(&file, strdup(text.c_str()), text.size(), &run.error))
		<< run.error.cause;
	run.rtapp = &file;
	run.cpus = cpus;
	run.duration_ns = RTAPP_FOREVER;
	run.max_events = RTAPP_MAX_EVENTS;

	double work = work_per_operation(rtapp_generate, &run);

	EXPECT_FALSE(run.error.hint) << run.error.cause;
	free(run.threads);
	rtapp_release(&file);
	return work;
}

std::string repeat(uint32_t count, const std::function<std::string(uint32_t)> &task)
{
	std::string tasks;

	for (uint32_t i = 0; i < count; i++)
		tasks += task(i) + ",";
	return tasks;
}

TEST(Scaling, BuiltInWorkloadsWithTheCpus)
{
	for (size_t i = 0; workloads[i]; i++) {
		EXPECT_LT(built_in_work(workloads[i], 110),
			  kMaxGrowth * built_in_work(workloads[i], 11))
			<< workloads[i]->name;
	}
}

TEST(Scaling, RtAppWithTheInstances)
{
	for (const char *events : {
		     "run: 1000, sleep: 1000",
		     "run: 10, timer: {ref: 'unique', period: 1000000}",
		     "run: 1000, yield",
		     "lock: 'm', run: 10, unlock: 'm', barrier: 'b'",
		     "cpus: [0], run: 1000, sleep: 1000",
		     "cpus: [0, 1], run: 1000, sleep: 1000",
		     "phases: {p: {cpus: [0, 1], run: 3000}, q: {cpus: [2, 3], run: 10}}",
	     }) {
		std::string task = std::string("a: {loop: 5, ") + events + ", instance: ";

		EXPECT_LT(rtapp_work(task + "5000}"), kMaxGrowth * rtapp_work(task + "500}"))
			<< events;
	}
}

TEST(Scaling, RtAppWithTasksThatNameTheSameCpus)
{
	auto task = [](uint32_t i) { return "a: {loop: 5, cpus: [0, 1], run: 1000, sleep: 1000}"; };

	EXPECT_LT(rtapp_work(repeat(3000, task)), kMaxGrowth * rtapp_work(repeat(300, task)));
}

// Every other CPU keeps going idle, beside one that has tasks to spare but cannot give them away.
TEST(Scaling, RtAppWithTasksPinnedToEachCpu)
{
	auto task = [](uint32_t cpu) {
		return "a: {cpus: [" + std::to_string(cpu) + "], " +
		       (cpu % 2 ? "loop: 50, run: 100, sleep: 500}" :
				  "instance: 3, loop: 1, run: 10000}");
	};

	EXPECT_LT(rtapp_work(repeat(1000, task), 1000),
		  kMaxGrowth * rtapp_work(repeat(100, task), 100));
}

TEST(Scaling, RtAppWithEveryCpuBusy)
{
	auto work = [](uint32_t cpus) {
		return rtapp_work("a: {loop: 1, run: 50000, instance: " + std::to_string(3 * cpus) +
					  "}",
				  cpus);
	};

	EXPECT_LT(work(1000), kMaxGrowth * work(100));
}
} // namespace
