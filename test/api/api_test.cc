// SPDX-License-Identifier: GPL-2.0-only
/* The public library, through its headers alone. */
#include <cerrno>
#include <climits>
#include <map>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>

#include <schedlab/machine.h>
#include <schedlab/timerqueue.h>
#include <schedlab/version.h>

namespace {

using Node = schedlab_timerqueue_node;
using Counters = std::map<std::string, uint64_t>;
/* Time, timer and CPU. */
using Expiries = std::vector<std::tuple<int64_t, int, unsigned int>>;

constexpr int64_t MS = 1000000;
constexpr uintptr_t PAGE = SCHEDLAB_PAGE_BYTES;

std::vector<int64_t> expiries_in(const schedlab_timerqueue &queue)
{
	std::vector<int64_t> expiries;

	for (Node *node = schedlab_timerqueue_first(&queue); node;
	     node = schedlab_timerqueue_next(&queue, node))
		EXPECT_EQ(schedlab_timerqueue_expires(&queue, node, &expiries.emplace_back()), 0);
	return expiries;
}

class Machine : public testing::Test {
protected:
	schedlab_machine *m = nullptr;

	void create(unsigned int cpus)
	{
		TearDown();
		ASSERT_EQ(schedlab_machine_create(cpus, &m), 0);
	}

	void TearDown() override
	{
		schedlab_machine_destroy(m);
	}

	/* Tasks 0 to @count - 1 share an address space, and task n runs on CPU n. */
	void start_threads(int count)
	{
		for (int n = 0; n < count; n++) {
			ASSERT_EQ(n ? schedlab_task_clone(m, 0) : schedlab_task_spawn(m), n);
			ASSERT_EQ(schedlab_task_run(m, n, n), 0);
		}
	}

	int start_timer(unsigned int cpu, int64_t ns, int64_t slack = 0)
	{
		int timer = schedlab_timer_create(m);

		EXPECT_EQ(schedlab_timer_start(m, timer, cpu, ns, slack), 0);
		return timer;
	}

	Expiries advance(int64_t until)
	{
		schedlab_expiry expiry;
		Expiries expiries;
		int result;

		while ((result = schedlab_machine_advance(m, until, &expiry)) == 1)
			expiries.emplace_back(expiry.ns, expiry.timer, expiry.cpu);
		EXPECT_EQ(result, 0);
		return expiries;
	}

	Counters counters()
	{
		Counters all;

		for (size_t i = 0; const char *name = schedlab_counter_name(i); i++) {
			EXPECT_EQ(all.count(name), 0U) << name;
			EXPECT_EQ(schedlab_machine_counter(m, name, &all[name]), 0);
		}
		return all;
	}

	/* Arguments are often a little out of range. Returns what each call returned. */
	std::vector<int> random_calls(unsigned int seed)
	{
		std::mt19937 random(seed);
		std::vector<int> results;
		int64_t now = 0;
		int tasks = 0;

		create(6);
		for (int step = 0; step < 20000; step++) {
			int task = tasks - random() % 12, timer = random() % 10 - 1;
			unsigned int cpus[] = { unsigned(random() % 7), unsigned(random() % 6) };
			int64_t ns = random() % MS;
			schedlab_expiry expiry;
			int result;

			switch (random() % 16) {
			case 0:
				result = random() % 8 ? schedlab_task_clone(m, task) :
							schedlab_task_spawn(m);
				tasks += result >= 0;
				break;
			case 1:
				result = random() % 8 ? schedlab_task_exit(m, task) :
							schedlab_task_exec(m, task);
				break;
			case 2:
				result = schedlab_task_set_affinity(m, task, cpus, 2);
				break;
			case 3:
				result = schedlab_task_stop(m, task);
				break;
			case 4:
				result = schedlab_task_cid(m, task);
				break;
			case 5:
				result = schedlab_task_flush(m, task, PAGE, ns % 50 * PAGE);
				break;
			case 6:
				result = step < 150 ? schedlab_timer_create(m) :
						      schedlab_timer_cancel(m, timer);
				break;
			case 7:
			case 8:
				result = schedlab_timer_start(m, timer, cpus[0], now + ns - MS / 8,
							      ns % 999);
				break;
			case 9:
				result = schedlab_machine_advance(m, now + ns, &expiry);
				now = result == 1 ? expiry.ns : now + ns;
				break;
			default:
				result = schedlab_task_run(m, task, cpus[0]);
			}
			results.push_back(result);
		}
		return results;
	}
};

} // namespace

TEST(Version, IsTheProjects)
{
	EXPECT_STREQ(schedlab_version(), PROJECT_VERSION);
}

TEST(Timerqueue, ChangesATimerInPlaceUnlessItPassesANeighbour)
{
	schedlab_timerqueue queue = {};
	Node a = {}, b = {}, c = {};

	EXPECT_EQ(schedlab_timerqueue_add(&queue, &b, 20), 1);
	EXPECT_EQ(schedlab_timerqueue_add(&queue, &c, INT64_MAX), 0);
	EXPECT_EQ(schedlab_timerqueue_add(&queue, &a, -10), 1);
	EXPECT_EQ(schedlab_timerqueue_modify(&queue, &b, -10), 1);
	EXPECT_EQ(schedlab_timerqueue_modify(&queue, &b, INT64_MIN), 0);
	EXPECT_EQ(schedlab_timerqueue_first(&queue), &b);
	EXPECT_EQ(schedlab_timerqueue_remove(&queue, &a), 0);
	EXPECT_EQ(expiries_in(queue), (std::vector<int64_t>{ INT64_MIN, INT64_MAX }));
}

TEST(Timerqueue, RefusesMisuse)
{
	schedlab_timerqueue queue = {}, other = {};
	Node node = {}, spare = {};
	int64_t expires;

	ASSERT_EQ(schedlab_timerqueue_add(&queue, &node, 5), 1);
	schedlab_timerqueue copied_queue = queue;
	Node copied_node = node;

	EXPECT_EQ(schedlab_timerqueue_add(&queue, &node, 6), -EEXIST);
	EXPECT_EQ(schedlab_timerqueue_add(&other, &node, 6), -EEXIST);
	EXPECT_EQ(schedlab_timerqueue_add(&copied_queue, &spare, 6), -EINVAL);
	EXPECT_EQ(schedlab_timerqueue_add(nullptr, &spare, 6), -EINVAL);
	EXPECT_EQ(schedlab_timerqueue_add(&queue, nullptr, 6), -EINVAL);
	EXPECT_EQ(schedlab_timerqueue_expires(&queue, &node, nullptr), -EINVAL);
	EXPECT_EQ(schedlab_timerqueue_first(nullptr), nullptr);

	const std::tuple<schedlab_timerqueue *, Node *, int> wrong[] = {
		{ &other, &node, -ENOENT },	   { &queue, &spare, -ENOENT },
		{ nullptr, &node, -EINVAL },	   { &queue, nullptr, -EINVAL },
		{ &copied_queue, &node, -EINVAL }, { &queue, &copied_node, -EINVAL },
	};
	for (auto [q, n, error] : wrong) {
		EXPECT_EQ(schedlab_timerqueue_modify(q, n, 6), error);
		EXPECT_EQ(schedlab_timerqueue_remove(q, n), error);
		EXPECT_EQ(schedlab_timerqueue_expires(q, n, &expires), error);
		EXPECT_EQ(schedlab_timerqueue_next(q, n), nullptr);
	}
	EXPECT_EQ(expiries_in(queue), std::vector<int64_t>{ 5 });
}

TEST_F(Machine, QueuesCoexistWithEachOtherAndLeaveItsCountersAlone)
{
	schedlab_timerqueue queues[2] = {};
	std::map<Node *, int64_t> expected[2];
	std::vector<Node> nodes(40);
	std::mt19937 random(1);

	create(1);
	for (int step = 0; step < 3000; step++) {
		unsigned int q = random() % 2;
		Node *node = &nodes[random() % nodes.size()];
		int64_t expires = random() % 100;
		std::multiset<int64_t> sorted;

		if (expected[!q].count(node)) {
			ASSERT_EQ(schedlab_timerqueue_remove(&queues[!q], node), 0);
			expected[!q].erase(node);
		}
		auto change = expected[q].count(node) ? schedlab_timerqueue_modify :
							schedlab_timerqueue_add;

		ASSERT_GE(change(&queues[q], node, expires), 0);
		expected[q][node] = expires;
		for (auto entry : expected[q])
			sorted.insert(entry.second);
		ASSERT_EQ(expiries_in(queues[q]),
			  std::vector<int64_t>(sorted.begin(), sorted.end()));
	}
	for (const auto &[name, value] : counters())
		EXPECT_EQ(value, 0U) << name;
}

TEST_F(Machine, OnlyOneExistsAtATime)
{
	schedlab_machine *second = nullptr;

	EXPECT_EQ(schedlab_machine_create(0, &second), -EINVAL);
	EXPECT_EQ(schedlab_machine_create(SCHEDLAB_MAX_CPUS + 1, &second), -EINVAL);
	EXPECT_EQ(schedlab_machine_create(1, nullptr), -EINVAL);
	create(SCHEDLAB_MAX_CPUS);
	EXPECT_EQ(schedlab_machine_create(1, &second), -EBUSY);
	EXPECT_EQ(second, nullptr);
	EXPECT_EQ(schedlab_task_run(m, schedlab_task_spawn(m), SCHEDLAB_MAX_CPUS - 1), 0);
	EXPECT_EQ(schedlab_machine_destroy(m), 0);
}

TEST_F(Machine, ADeadOrNullMachineIsRefused)
{
	const unsigned int cpu = 0;
	schedlab_expiry expiry;
	uint64_t value;

	create(1);
	start_threads(1);
	start_timer(0, MS);
	ASSERT_EQ(schedlab_machine_destroy(m), 0);
	for (schedlab_machine *bad : { m, (schedlab_machine *)nullptr }) {
		const std::set<int> results = {
			schedlab_machine_destroy(bad),
			schedlab_machine_advance(bad, MS, &expiry),
			schedlab_machine_counter(bad, "tlb.ipis", &value),
			schedlab_task_spawn(bad),
			schedlab_task_clone(bad, 0),
			schedlab_task_exec(bad, 0),
			schedlab_task_exit(bad, 0),
			schedlab_task_set_affinity(bad, 0, &cpu, 1),
			schedlab_task_run(bad, 0, 0),
			schedlab_task_stop(bad, 0),
			schedlab_task_cid(bad, 0),
			schedlab_task_flush(bad, 0, 0, PAGE),
			schedlab_timer_create(bad),
			schedlab_timer_start(bad, 0, 0, MS, 0),
			schedlab_timer_cancel(bad, 0),
		};

		EXPECT_EQ(results, std::set<int>{ -EINVAL });
	}
}

TEST_F(Machine, ATaskThatIsMissingOrStoppedIsRefused)
{
	create(2);
	start_threads(2);
	ASSERT_EQ(schedlab_task_stop(m, 0), 0);
	ASSERT_EQ(schedlab_task_exit(m, 1), 0);
	for (int task : { 0, 1, 2, -1, INT_MAX, INT_MIN }) {
		const std::set<int> results = {
			schedlab_task_clone(m, task), schedlab_task_exec(m, task),
			schedlab_task_exit(m, task),  schedlab_task_stop(m, task),
			schedlab_task_cid(m, task),   schedlab_task_flush(m, task, 0, PAGE),
		};

		EXPECT_EQ(results, std::set<int>{ task ? -ESRCH : -EAGAIN }) << task;
	}
	EXPECT_EQ(schedlab_task_run(m, 1, 0), -ESRCH);
	EXPECT_EQ(schedlab_task_spawn(m), 2);
}

TEST_F(Machine, BadValuesAreRefusedAndChangeNothing)
{
	const unsigned int cpus[] = { 1, 2 };
	schedlab_expiry expiry;
	uint64_t value;

	create(2);
	start_threads(1);
	start_timer(0, 2 * MS);
	advance(MS);
	const Counters before = counters();
	const std::set<int> results = {
		schedlab_task_run(m, 0, 2),
		schedlab_task_run(m, 0, UINT_MAX),
		schedlab_task_set_affinity(m, 0, cpus, 2),
		schedlab_task_set_affinity(m, 0, cpus, 0),
		schedlab_task_set_affinity(m, 0, nullptr, 1),
		schedlab_task_flush(m, 0, PAGE, PAGE),
		schedlab_task_flush(m, 0, 2 * PAGE, PAGE),
		schedlab_task_flush(m, 0, 1, PAGE),
		schedlab_task_flush(m, 0, 0, UINTPTR_MAX),
		schedlab_timer_start(m, 0, 2, MS, 0),
		schedlab_timer_start(m, 0, 0, -1, 0),
		schedlab_timer_start(m, 0, 0, MS, -1),
		schedlab_timer_start(m, 0, 0, INT64_MAX, 0),
		schedlab_machine_advance(m, MS - 1, &expiry),
		schedlab_machine_advance(m, SCHEDLAB_MAX_NS + 1, &expiry),
		schedlab_machine_advance(m, MS, nullptr),
		schedlab_machine_counter(m, nullptr, &value),
		schedlab_machine_counter(m, "tlb.ipis", nullptr),
	};

	EXPECT_EQ(results, std::set<int>{ -EINVAL });
	EXPECT_EQ(schedlab_machine_counter(m, "ipis", &value), -ENOENT);
	EXPECT_EQ(schedlab_timer_start(m, 1, 0, MS, 0), -ESRCH);
	EXPECT_EQ(schedlab_timer_cancel(m, -1), -ESRCH);
	EXPECT_EQ(counters(), before);
	EXPECT_EQ(schedlab_task_cid(m, 0), 0);
	EXPECT_EQ(advance(3 * MS), (Expiries{ { 2 * MS, 0, 0 } }));
}

TEST_F(Machine, IdsFollowTasksAndStartAgainAtExec)
{
	create(8);
	start_threads(3);
	EXPECT_EQ(schedlab_task_run(m, 2, 7), 0);
	EXPECT_EQ(schedlab_task_cid(m, 2), 2);
	EXPECT_EQ(schedlab_task_run(m, 1, 7), 0);
	EXPECT_EQ(schedlab_task_cid(m, 2), -EAGAIN);
	EXPECT_EQ(schedlab_task_cid(m, 1), 1);
	EXPECT_EQ(schedlab_task_exec(m, 1), 0);
	EXPECT_EQ(schedlab_task_cid(m, 1), 0);
	EXPECT_EQ(counters().at("cid.switch_atomics"), 0U);
}

TEST_F(Machine, AffinityLimitsATaskAndCanChangeTheMode)
{
	const unsigned int cpus[] = { 3, 0, 1, 2, 4 };

	create(8);
	start_threads(1);
	EXPECT_EQ(schedlab_task_set_affinity(m, 0, cpus, 1), 0);
	EXPECT_EQ(schedlab_task_cid(m, 0), -EAGAIN);
	EXPECT_EQ(schedlab_task_run(m, 0, 0), -EPERM);
	EXPECT_EQ(schedlab_task_run(m, 0, 3), 0);
	/* The new address space has only ever been allowed one CPU. */
	EXPECT_EQ(schedlab_task_exec(m, 0), 0);
	EXPECT_EQ(schedlab_task_clone(m, 0), 1);
	EXPECT_EQ(counters().at("cid.to_cpu_mode"), 1U);
	EXPECT_EQ(schedlab_task_set_affinity(m, 1, cpus, 4), 0);
	EXPECT_EQ(counters().at("cid.to_task_mode"), 0U);
	EXPECT_EQ(schedlab_task_set_affinity(m, 1, cpus, 5), 0);
	EXPECT_EQ(counters().at("cid.to_task_mode"), 1U);
}

TEST_F(Machine, AFlushInterruptsOnlyCpusThatRunTheAddressSpace)
{
	create(4);
	start_threads(3);
	ASSERT_EQ(schedlab_task_stop(m, 2), 0);
	EXPECT_EQ(schedlab_task_flush(m, 0, PAGE, 3 * PAGE), 0);
	EXPECT_EQ(counters().at("tlb.ipis"), 1U);
	EXPECT_EQ(counters().at("tlb.remote_partial_flushes"), 1U);
	EXPECT_EQ(schedlab_task_flush(m, 0, 0, UINTPTR_MAX - PAGE + 1), 0);
	EXPECT_EQ(counters().at("tlb.remote_full_flushes"), 1U);
}

TEST_F(Machine, TimersRunInOrderOnTheirCpus)
{
	create(4);
	int late = start_timer(1, 3 * MS), early = start_timer(2, MS);
	int cancelled = start_timer(1, 2 * MS), moved = start_timer(0, MS);

	EXPECT_EQ(schedlab_timer_cancel(m, cancelled), 1);
	EXPECT_EQ(schedlab_timer_cancel(m, cancelled), 0);
	EXPECT_EQ(schedlab_timer_start(m, moved, 3, 4 * MS, 0), 0);
	EXPECT_EQ(advance(MS - 1), Expiries());
	EXPECT_EQ(advance(4 * MS),
		  (Expiries{ { MS, early, 2 }, { 3 * MS, late, 1 }, { 4 * MS, moved, 3 } }));
	EXPECT_EQ(counters().at("timer.expiries"), 3U);
}

TEST_F(Machine, SlackLetsTimersShareAnInterrupt)
{
	create(1);
	start_threads(1);
	int relaxed = start_timer(0, MS, 2 * MS), exact = start_timer(0, 2 * MS);

	EXPECT_EQ(advance(9 * MS), (Expiries{ { 2 * MS, exact, 0 }, { 2 * MS, relaxed, 0 } }));
	EXPECT_EQ(counters().at("timer.interrupts"), 1U);
}

TEST_F(Machine, AnOverdueTimerRunsSoonAndTheLastPossibleOneOnTime)
{
	create(1);
	advance(5 * MS);
	start_timer(0, MS);
	EXPECT_EQ(advance(6 * MS).size(), 1U);
	int last = start_timer(0, SCHEDLAB_MAX_NS);

	start_timer(0, SCHEDLAB_MAX_NS, SCHEDLAB_MAX_NS);
	EXPECT_EQ(advance(SCHEDLAB_MAX_NS).at(0), Expiries::value_type(SCHEDLAB_MAX_NS, last, 0));
}

TEST_F(Machine, RandomCallsBreakNoRuleAndRepeatExactly)
{
	std::vector<int> results = random_calls(1);
	Counters counts = counters();
	std::set<int> errors;

	for (int result : results) {
		if (result < 0)
			errors.insert(-result);
	}
	EXPECT_EQ(errors, (std::set<int>{ EAGAIN, EINVAL, EPERM, ESRCH }));
	for (const char *name : { "cid.to_cpu_mode", "timer.expiries", "tlb.ipis" })
		EXPECT_GT(counts.at(name), 0U) << name;
	EXPECT_EQ(random_calls(1), results);
	EXPECT_EQ(counters(), counts);
}
