// SPDX-License-Identifier: GPL-2.0-only
#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "machine_test.h"

extern "C" {
#include <linux/ktime.h>
#include <linux/timerqueue.h>
#include <linux/timerqueue_linked.h>

#include <queue_invariants.h>

#include "queue_driver.h"
}

namespace {

static_assert(sizeof(rb_node) == 3 * sizeof(long) && offsetof(rb_node, rb_right) == sizeof(long),
	      "Linux's layout");

using Order = std::vector<size_t>;

/* The same timers in both kinds of queue. */
class Queue : public MachineTest {
protected:
	void SetUp() override
	{
		boot(1);
	}

	void reset(size_t nr_timers)
	{
		linked.resize(nr_timers);
		plain.resize(nr_timers);
		timerqueue_linked_init_head(&linked_head);
		timerqueue_init_head(&plain_head);
		for (size_t i = 0; i < nr_timers; i++) {
			timerqueue_linked_init(&linked[i]);
			timerqueue_init(&plain[i]);
		}
	}

	void fill(const std::vector<ktime_t> &keys)
	{
		reset(keys.size());
		for (size_t i = 0; i < keys.size(); i++)
			add(i, keys[i]);
		timerqueue_linked_settle(&linked_head);
	}

	/* Timer i expires at 10 * i. */
	void fill_in_order(size_t nr_timers)
	{
		std::vector<ktime_t> keys(nr_timers);

		std::generate(keys.begin(), keys.end(),
			      [key = -10]() mutable { return key += 10; });
		fill(keys);
	}

	bool add(size_t i, ktime_t expires)
	{
		linked[i].expires = plain[i].expires = expires;
		bool first = timerqueue_linked_add(&linked_head, &linked[i]);

		EXPECT_EQ(timerqueue_add(&plain_head, &plain[i]), first);
		return first;
	}

	bool del(size_t i)
	{
		bool more = timerqueue_linked_del(&linked_head, &linked[i]);

		EXPECT_EQ(timerqueue_del(&plain_head, &plain[i]), more);
		return more;
	}

	bool modify(size_t i, ktime_t expires)
	{
		return timerqueue_linked_modify(&linked_head, &linked[i], expires);
	}

	Order linked_order()
	{
		Order order;

		for (auto *node = timerqueue_linked_first(&linked_head); node;
		     node = timerqueue_linked_next(&linked_head, node))
			order.push_back(node - linked.data());
		return order;
	}

	testing::AssertionResult valid()
	{
		check_timerqueue(&plain_head, nullptr);
		check_timerqueue_linked(&linked_head, nullptr);
		for (const auto &node : linked)
			check_timerqueue_linked_node(&linked_head, &node);
		return no_violation();
	}

	std::vector<timerqueue_linked_node> linked;
	std::vector<timerqueue_node> plain;
	timerqueue_linked_head linked_head{};
	timerqueue_head plain_head{};
};

TEST_F(Queue, AddTellsFirstAndDelTellsNotEmpty)
{
	reset(3);
	EXPECT_TRUE(add(0, 20));
	EXPECT_FALSE(add(1, 20));
	EXPECT_TRUE(add(2, -5));
	EXPECT_EQ(linked_order(), (Order{ 2, 0, 1 }));

	EXPECT_TRUE(del(0));
	EXPECT_TRUE(del(2));
	EXPECT_FALSE(del(1));
	EXPECT_EQ(timerqueue_linked_first(&linked_head), nullptr);
}

TEST_F(Queue, TimerStaysInPlaceUpToItsNeighbours)
{
	fill({ 10, 20, 30 });
	EXPECT_TRUE(modify(1, 10));
	EXPECT_TRUE(modify(1, 29));
	EXPECT_TRUE(modify(0, INT64_MIN));
	EXPECT_TRUE(modify(2, KTIME_MAX));
	EXPECT_EQ(linked_order(), (Order{ 0, 1, 2 }));

	fill({ 10, 20, 30 });
	EXPECT_FALSE(modify(1, 30));
	EXPECT_EQ(linked_order(), (Order{ 0, 2, 1 }));
	EXPECT_FALSE(modify(2, 9));
	EXPECT_EQ(linked_order(), (Order{ 2, 0, 1 }));
}

TEST_F(Queue, EveryTreeOfSevenSurvivesEveryErase)
{
	std::vector<ktime_t> keys(7);

	std::iota(keys.begin(), keys.end(), 0);
	do {
		for (size_t victim = 0; victim < keys.size(); victim++) {
			fill(keys);
			del(victim);
			ASSERT_TRUE(valid());
		}
	} while (std::next_permutation(keys.begin(), keys.end()));
}

TEST_F(Queue, TheNewestTimerGoesAnywhereInPlace)
{
	fill({ 10, 20, 30 });
	EXPECT_FALSE(modify(0, 25));
	EXPECT_TRUE(modify(0, 35));
	EXPECT_EQ(linked_order(), (Order{ 1, 2, 0 }));
	EXPECT_TRUE(modify(0, 20));
	EXPECT_EQ(linked_order(), (Order{ 1, 0, 2 }));
	EXPECT_TRUE(modify(0, 5));
	EXPECT_EQ(linked_order(), (Order{ 0, 1, 2 }));
}

TEST_F(Queue, ARestartGoesBehindAnEqualNewestTimer)
{
	reset(2);
	add(0, 10);
	add(1, KTIME_MAX);
	modify(0, KTIME_MAX);
	EXPECT_EQ(linked_order(), (Order{ 1, 0 }));
	EXPECT_TRUE(valid());
}

/* From any place to any other, in a queue that is long enough to have an index. */
TEST_F(Queue, ARestartedTimerGoesBehindItsEquals)
{
	std::vector<ktime_t> keys(3 * TIMERQUEUE_MAX_RUN);

	for (size_t i = 0; i < keys.size(); i++)
		keys[i] = static_cast<ktime_t>(i) / 3 * 2;
	for (size_t timer = 0; timer < keys.size(); timer++) {
		for (ktime_t key = -1; key <= keys.back() + 1; key++) {
			fill(keys);
			Order expected = linked_order();

			expected.erase(expected.begin() + timer);
			expected.insert(std::find_if(expected.begin(), expected.end(),
						     [&](size_t i) { return keys[i] > key; }),
					timer);
			modify(timer, key);
			ASSERT_EQ(linked_order(), expected) << "timer " << timer << ", key " << key;
			timerqueue_linked_settle(&linked_head);
			ASSERT_TRUE(valid());
			ASSERT_EQ(linked_order(), expected) << "timer " << timer << ", key " << key;
		}
	}
}

TEST_F(Queue, AShortQueueNeverNeedsTheTree)
{
	fill_in_order(TIMERQUEUE_MAX_RUN);
	for (size_t turn = 0; turn < 100; turn++) {
		size_t timer = turn % linked.size();

		del(timer);
		add(timer, static_cast<ktime_t>(turn * 37 % 101));
		ASSERT_TRUE(RB_EMPTY_ROOT(&linked_head.index.rb_root));
	}
}

TEST_F(Queue, RandomOperationsMatchASortedArray)
{
	for (unsigned int seed = 0; seed < 24; seed++) {
		choices random = choices_from_seed(seed);
		queue_tally tally = drive_queues(&random, 2 << seed % 9, 2000);

		ASSERT_TRUE(no_violation()) << "seed " << seed;
		EXPECT_GT(tally.kept_in_place, 20U);
		EXPECT_GT(tally.moved, 20U);
	}
}

TEST_F(Queue, ValidatorsNameEachKindOfDamage)
{
	auto verdict = [&](const std::function<void()> &damage) {
		fill_in_order(4 * TIMERQUEUE_MAX_RUN);
		damage();
		check_timerqueue_linked(&linked_head, nullptr);
		return take_violation();
	};
	auto root = [&]() -> timerqueue_linked_node & {
		return *reinterpret_cast<timerqueue_linked_node *>(
			linked_head.index.rb_root.rb_node);
	};

	EXPECT_EQ(verdict([&] { linked[0].expires = 11; }), "queue-sorted");
	EXPECT_EQ(verdict([&] { linked_head.first = &linked[1]; }), "queue-sorted");
	EXPECT_EQ(verdict([&] { root().rb.__rb_parent_color ^= 1; }), "queue-sorted");
	EXPECT_EQ(verdict([&] { root().rb.rb_left->__rb_parent_color ^= 1; }), "queue-sorted");
	EXPECT_EQ(verdict([&] { root().rb.rb_right->rb_left = &root().rb; }), "queue-sorted");
	EXPECT_EQ(verdict([&] { linked[2].link.prev = &linked[0].link; }), "links-match-tree");
	EXPECT_EQ(verdict([&] { linked[0].link.next = &linked[2].link; }), "links-match-tree");
	EXPECT_EQ(verdict([&] { linked[0].indexed = true; }), "links-match-tree");
	EXPECT_EQ(verdict([&] { root().indexed = false; }), "links-match-tree");
	EXPECT_EQ(verdict([&] { linked_head.newest = &linked[1]; }), "links-match-tree");
	EXPECT_EQ(verdict([&] { linked_head.index.rb_leftmost = &root().rb; }), "links-match-tree");
	EXPECT_EQ(verdict([&] { root().run = 0; }), "short-runs");
	EXPECT_EQ(verdict([&] { linked_head.run = TIMERQUEUE_MAX_RUN + 1; }), "short-runs");

	fill({ 10, 20, 30 });
	plain[2].expires = linked[2].expires = 19;
	EXPECT_FALSE(check_timerqueue(&plain_head, nullptr));
	EXPECT_EQ(take_violation(), "queue-sorted");
	EXPECT_FALSE(check_timerqueue_linked_node(&linked_head, &linked[2]));
	EXPECT_EQ(take_violation(), "queue-sorted");

	del(2);
	linked[2].link.prev = &linked[1].link;
	EXPECT_FALSE(check_timerqueue_linked_node(&linked_head, &linked[2]));
	EXPECT_EQ(take_violation(), "links-match-tree");
}

} // namespace
