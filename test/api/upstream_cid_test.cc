// SPDX-License-Identifier: GPL-2.0-only
/*
 * Linux 6.19 and later have upstream's own version of the design in src/cid, and a process can
 * read its IDs. The same threads and affinities must keep to the same bounds there and here.
 */
#include <algorithm>
#include <functional>
#include <thread>
#include <vector>

#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/rseq.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gtest/gtest.h>
#include <schedlab/machine.h>

namespace {

/* Debian 12's headers are older than the field. */
constexpr size_t mm_cid_offset = 24;
constexpr unsigned long at_rseq_feature_size = 27;
constexpr int rounds = 20; /* all but the last let the IDs settle */

/* The process has this many threads, the first included, spread over the first CPUs. */
struct Phase {
	unsigned int threads, cpus;
};
using Pattern = std::vector<Phase>;
using Cpus = std::vector<unsigned int>;

Cpus usable_cpus()
{
	cpu_set_t set;
	Cpus cpus;

	if (sched_getaffinity(0, sizeof(set), &set) == 0) {
		for (unsigned int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
			if (CPU_ISSET(cpu, &set))
				cpus.push_back(cpu);
		}
	}
	return cpus;
}

void pin(unsigned int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		_exit(1);
}

int host_id()
{
	const char *area = static_cast<char *>(__builtin_thread_pointer()) + __rseq_offset;

	return *reinterpret_cast<const volatile int *>(area + mm_cid_offset);
}

int host_phase(const Phase &phase, const Cpus &cpus)
{
	std::vector<std::thread> threads;
	std::vector<int> ids(phase.threads);
	pthread_barrier_t barrier;
	auto member = [&](unsigned int index) {
		pin(cpus[index % phase.cpus]);
		for (int round = 0; round < rounds; round++) {
			usleep(200);
			ids[index] = host_id();
			pthread_barrier_wait(&barrier);
		}
	};

	pthread_barrier_init(&barrier, nullptr, phase.threads);
	for (unsigned int index = 1; index < phase.threads; index++)
		threads.emplace_back(member, index);
	member(0);
	for (std::thread &thread : threads)
		thread.join();
	return *std::max_element(ids.begin(), ids.end());
}

void in_child(const std::function<void()> &body)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		body();
		_exit(0);
	}
	if (child < 0 || waitpid(child, &status, 0) != child || status)
		_exit(1);
}

/* In a process that is forked while pinned, so that its mm starts with one allowed CPU. */
std::vector<int> on_host(const Pattern &pattern, const Cpus &cpus)
{
	size_t size = pattern.size() * sizeof(int);
	int *shared = static_cast<int *>(
		mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));

	in_child([&] {
		pin(cpus[0]);
		in_child([&] {
			for (size_t i = 0; i < pattern.size(); i++)
				shared[i] = host_phase(pattern[i], cpus);
		});
	});
	std::vector<int> highest(shared, shared + pattern.size());
	munmap(shared, size);
	return highest;
}

int library_phase(schedlab_machine *machine, int leader, const Phase &phase, const Cpus &cpus)
{
	std::vector<int> tasks{ leader };
	int highest = 0;

	EXPECT_EQ(schedlab_task_run(machine, leader, cpus[0]), 0);
	for (unsigned int index = 1; index < phase.threads; index++) {
		tasks.push_back(schedlab_task_clone(machine, leader));
		EXPECT_EQ(schedlab_task_set_affinity(machine, tasks[index],
						     &cpus[index % phase.cpus], 1),
			  0);
	}
	for (int round = 0; round < rounds; round++) {
		highest = 0;
		for (unsigned int index = 0; index < phase.threads; index++) {
			EXPECT_EQ(
				schedlab_task_run(machine, tasks[index], cpus[index % phase.cpus]),
				0);
			highest = std::max(highest, schedlab_task_cid(machine, tasks[index]));
			EXPECT_EQ(schedlab_task_stop(machine, tasks[index]), 0);
		}
	}
	for (unsigned int index = 1; index < phase.threads; index++) {
		EXPECT_EQ(schedlab_task_run(machine, tasks[index], cpus[index % phase.cpus]), 0);
		EXPECT_EQ(schedlab_task_exit(machine, tasks[index]), 0);
	}
	return highest;
}

std::vector<int> in_library(const Pattern &pattern, const Cpus &cpus)
{
	schedlab_machine *machine = nullptr;
	std::vector<int> highest;

	EXPECT_EQ(schedlab_machine_create(sysconf(_SC_NPROCESSORS_CONF), &machine), 0);
	int leader = schedlab_task_spawn(machine);
	EXPECT_EQ(schedlab_task_set_affinity(machine, leader, cpus.data(), 1), 0);
	EXPECT_EQ(schedlab_task_run(machine, leader, cpus[0]), 0);
	EXPECT_EQ(schedlab_task_exec(machine, leader), 0);
	for (const Phase &phase : pattern)
		highest.push_back(library_phase(machine, leader, phase, cpus));
	EXPECT_EQ(schedlab_machine_destroy(machine), 0);
	return highest;
}

bool host_has_owned_ids()
{
	utsname name;
	char *rest;

	if (uname(&name) || !__rseq_size || getauxval(at_rseq_feature_size) <= mm_cid_offset)
		return false;
	long major = strtol(name.release, &rest, 10), minor = strtol(rest + 1, nullptr, 10);
	return major > 6 || (major == 6 && minor >= 19);
}

/* Which ID a CPU ends up with depends on timing, so the two need not be equal between these. */
void expect_bounds(const char *where, const Pattern &pattern, const std::vector<int> &highest)
{
	const unsigned int possible = sysconf(_SC_NPROCESSORS_CONF);
	unsigned int allowed = 0;

	for (size_t i = 0; i < pattern.size(); i++) {
		const Phase &phase = pattern[i];

		allowed = std::max(allowed, phase.cpus);
		int at_once = std::min(phase.threads, phase.cpus);
		unsigned int needed = std::min(phase.threads, allowed);
		int limit = std::min(needed + needed / 4, possible);
		EXPECT_GE(highest[i], at_once - 1) << where << ", phase " << i;
		EXPECT_LT(highest[i], limit) << where << ", phase " << i;
	}
}

TEST(UpstreamCid, TheHighestIdHasTheSameBounds)
{
	if (!host_has_owned_ids())
		GTEST_SKIP() << "needs Linux 6.19 or later, and a libc that registers rseq";
	const Cpus cpus = usable_cpus();
	const unsigned int all = std::min<size_t>(cpus.size(), 16);
	if (all < 2)
		GTEST_SKIP() << "needs two CPUs";

	const Pattern patterns[] = {
		{ { 1, 1 }, { 2, 1 }, { 8, 1 }, { 1, 1 } },
		{ { all, all }, { 1, 1 }, { all, 1 } },
		{ { 4 * all, all }, { 4 * all, 1 }, { 1, 1 } },
		{ { 4 * all, 1 }, { 4 * all, all / 2 }, { 4 * all, all } },
	};
	for (const Pattern &pattern : patterns) {
		SCOPED_TRACE(testing::Message() << "pattern " << &pattern - patterns);
		expect_bounds("Linux", pattern, on_host(pattern, cpus));
		expect_bounds("the library", pattern, in_library(pattern, cpus));
	}
}

} // namespace
