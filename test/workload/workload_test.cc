// SPDX-License-Identifier: GPL-2.0-only
// The workloads' streams, held against the rules of op.h by a stand-in for the machines.
#include <map>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <workload.h>

namespace {
constexpr int64_t kTick = 4000000;

struct Task {
	uint32_t cpu;
	uint32_t mm;
	bool exited;
};

struct Cpu {
	uint32_t running = OP_IDLE_TASK;
	int queued = 0;
	int64_t hrtick = OP_NO_SLICE;
};

struct Timer {
	uint32_t cpu;
	op_timer op;
};
} // namespace

struct machines {
	std::vector<Cpu> cpus;
	std::map<uint32_t, Task> tasks;
	std::map<uint32_t, Timer> timers;
	std::map<op_type, uint64_t> seen;
	std::vector<size_t> alive; // after each fork and release
	uint64_t digest = 0;
	uint64_t limit = UINT64_MAX;
	uint64_t calls = 0;
	uint32_t mms = 0;
	int64_t now = 0;
	int64_t longest_slice = 0;

	void fold(uint64_t value)
	{
		digest = (digest ^ value) * 0x100000001b3;
	}

	void fork(const op &op)
	{
		bool thread = op.fork.kind == OP_FORK_THREAD;
		Task child = { op.cpu, thread ? tasks.at(op.fork.parent).mm : ++mms, false };

		EXPECT_TRUE(tasks.emplace(op.fork.child, child).second);
		alive.push_back(tasks.size());
	}

	void release(uint32_t task)
	{
		EXPECT_TRUE(tasks.at(task).exited);
		EXPECT_NE(cpus[tasks.at(task).cpu].running, task);
		tasks.erase(task);
		alive.push_back(tasks.size());
	}

	void migrate(const op_migrate &op)
	{
		EXPECT_NE(cpus[tasks.at(op.task).cpu].running, op.task);
		EXPECT_LT(op.to_cpu, cpus.size());
		tasks.at(op.task).cpu = op.to_cpu;
	}

	void requeue(const op_queue &op, int change)
	{
		Cpu &cpu = cpus.at(op.cpu);

		cpu.queued += change;
		EXPECT_GE(cpu.queued, 0);
		if (op.slice_end == OP_NO_SLICE)
			return;
		EXPECT_GT(cpu.queued, 1);
		cpu.hrtick = op.slice_end;
	}

	void schedule(const op &op)
	{
		Cpu &cpu = cpus[op.cpu];
		uint32_t next = op.schedule.next;

		follow(op.schedule.inside);
		EXPECT_EQ(next == OP_IDLE_TASK, cpu.queued == 0);
		EXPECT_EQ(op.schedule.slice_end != OP_NO_SLICE, cpu.queued > 1);
		EXPECT_TRUE(next == OP_IDLE_TASK || tasks.at(next).cpu == op.cpu);
		// The tick of CPU n is timer n + 1, and runs whenever a task does.
		EXPECT_TRUE(next == OP_IDLE_TASK || timers.count(op.cpu + 1));
		longest_slice = std::max(longest_slice, op.schedule.slice_end - now);
		cpu.running = next;
		cpu.hrtick = op.schedule.slice_end;
		fold(next);
	}

	void expire(const op &op)
	{
		if (op.timer.id == OP_HRTICK) {
			EXPECT_EQ(cpus[op.cpu].hrtick, now);
			cpus[op.cpu].hrtick = OP_NO_SLICE;
			return;
		}
		const Timer &timer = timers.at(op.timer.id);

		EXPECT_EQ(timer.cpu, op.cpu);
		EXPECT_GE(now, timer.op.soft_expires);
		EXPECT_LE(now, timer.op.expires);
		timers.erase(op.timer.id);
	}

	void follow(const op_list &list)
	{
		for (size_t i = 0; i < list.count; i++)
			follow(list.ops[i]);
	}

	void follow(const op &op)
	{
		const Cpu &cpu = cpus.at(op.cpu);

		EXPECT_GE(op.time, now);
		EXPECT_TRUE(cpu.hrtick == OP_NO_SLICE || cpu.hrtick >= op.time);
		now = op.time;
		seen[op.type]++;
		fold(op.type);
		fold(op.cpu);
		fold(op.time);

		switch (op.type) {
		case OP_FORK:
			return fork(op);
		case OP_EXIT:
			tasks.at(cpu.running).exited = true;
			return;
		case OP_RELEASE:
			return release(op.task);
		case OP_MIGRATE:
			return migrate(op.migrate);
		case OP_ENQUEUE:
			return requeue(op.queue, 1);
		case OP_DEQUEUE:
			return requeue(op.queue, -1);
		case OP_SCHEDULE:
			return schedule(op);
		case OP_TICK:
			EXPECT_EQ(now % kTick, 0);
			return;
		case OP_TIMER_START:
			timers[op.timer.id] = { op.cpu, op.timer };
			return;
		case OP_TIMER_CANCEL:
			EXPECT_EQ(timers.erase(op.timer.id), 1U);
			return;
		case OP_INTERRUPT:
			follow(op.interrupt.inside);
			return follow({ op.interrupt.schedule, op.interrupt.schedule ? 1U : 0U });
		case OP_EXPIRE:
			return expire(op);
		case OP_FLUSH:
			EXPECT_FALSE(tasks.at(cpu.running).exited);
			return;
		default:
			ADD_FAILURE() << "unexpected operation " << op.type;
		}
	}
};

bool machines_execute(machines *machines, const op *op)
{
	machines->follow(*op);
	return ++machines->calls < machines->limit && !testing::Test::HasFailure();
}

namespace {
machines generate(const std::string &name, uint32_t cpus, uint64_t seed = 1,
		  uint64_t limit = UINT64_MAX)
{
	workload_run run = { nullptr, cpus, seed };
	machines result;

	for (size_t i = 0; workloads[i]; i++) {
		if (workloads[i]->name == name)
			run.workload = workloads[i];
	}
	result.cpus.resize(cpus);
	result.limit = limit;
	EXPECT_TRUE(workload_generate(&result, &run));
	return result;
}

TEST(Workload, RunsToItsEndByTheRules)
{
	for (size_t i = 0; workloads[i]; i++) {
		for (uint32_t cpus : { 1, 2, 3, 13 }) {
			SCOPED_TRACE(workloads[i]->name + (" " + std::to_string(cpus)));
			machines result = generate(workloads[i]->name, cpus, cpus);

			EXPECT_TRUE(result.tasks.empty());
			EXPECT_GT(result.seen[OP_SCHEDULE], 100U);
			EXPECT_EQ(result.seen[OP_ENQUEUE], result.seen[OP_DEQUEUE]);
		}
	}
}

TEST(Workload, StartsOnTheLargestMachineAndStopsWhenTold)
{
	for (size_t i = 0; workloads[i]; i++)
		EXPECT_EQ(generate(workloads[i]->name, WORKLOAD_MAX_CPUS, 1, 15000).calls, 15000U);
}

// Hosts and compilers must agree on these. A change to the model changes them on purpose.
TEST(Workload, DependsOnTheSeedAlone)
{
	const std::map<std::string, uint64_t> digests = {
		{ "hackbench", 0xbe4a76cfe5737b53 }, { "pools", 0x28618da2a8d35316 },
		{ "database", 0xae5ea55c6dd30ab3 },  { "munmap", 0x8c54f8f5d43357cf },
		{ "timers", 0x0880730e9ea0920c },
	};
	std::map<std::string, uint64_t> found;

	for (size_t i = 0; workloads[i]; i++) {
		const char *name = workloads[i]->name;

		found[name] = generate(name, 4, 7).digest;
		EXPECT_NE(generate(name, 4, 8).digest, found[name]) << name;
	}
	EXPECT_EQ(found, digests);
}

TEST(Workload, SlicesGrowWithTheMachineAsInLinux)
{
	const std::map<uint32_t, int64_t> slices = {
		{ 1, 700000 }, { 3, 1400000 }, { 4, 2100000 }, { 8, 2800000 }, { 16, 2800000 },
	};

	for (const auto &slice : slices)
		EXPECT_NEAR(generate("database", slice.first).longest_slice, slice.second + 500,
			    500);
}

TEST(Workload, HasTheProcessesThatItsNamePromises)
{
	EXPECT_EQ(generate("hackbench", 112, 1, 5000).mms, 1U + 400);
	EXPECT_EQ(generate("database", 4).mms, 1U + 8);
	EXPECT_EQ(generate("pools", 4).mms, 1U);
	EXPECT_EQ(generate("munmap", 4).seen[OP_FLUSH], 4096U);
}

TEST(Workload, PoolsOutgrowTheMachineFourTimes)
{
	size_t crossings = 0, before = 0;

	for (size_t threads : generate("pools", 16).alive) {
		crossings += before == 16 && threads == 17;
		before = threads;
	}
	EXPECT_EQ(crossings, 4U);
}
} // namespace
