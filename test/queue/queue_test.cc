// SPDX-License-Identifier: GPL-2.0-only
#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "machine_test.h"

extern "C" {
#include <linux/ktime.h>
#include <linux/rbtree_augmented.h>
#include <linux/timerqueue.h>
#include <linux/timerqueue_linked.h>

#include <queue_invariants.h>

#include "queue_driver.h"
}

namespace {

static_assert(sizeof(rb_node) == 3 * sizeof(long) && offsetof(rb_node, rb_right) == sizeof(long),
	      "Linux's layout");
static_assert(sizeof(rb_node_linked) == 5 * sizeof(long), "two links more");

using Order = std::vector<size_t>;

bool expires_before(rb_node *a, const rb_node *b)
{
	return reinterpret_cast<const timerqueue_linked_node *>(a)->expires <
	       reinterpret_cast<const timerqueue_linked_node *>(b)->expires;
}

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
		     node = timerqueue_linked_next(node))
			order.push_back(node - linked.data());
		return order;
	}

	/* Each timer's depth and colour, in queue order. */
	std::vector<std::pair<int, int>> shape()
	{
		std::vector<std::pair<int, int>> places;

		for (size_t i : linked_order()) {
			const rb_node *node = &linked[i].node.node;
			int depth = 0;

			for (const rb_node *up = rb_parent(node); up; up = rb_parent(up))
				depth++;
			places.emplace_back(depth, rb_color(node));
		}
		return places;
	}

	testing::AssertionResult valid()
	{
		check_timerqueue(&plain_head);
		check_timerqueue_linked(&linked_head);
		for (const auto &node : linked)
			check_timerqueue_linked_node(&node);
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
	EXPECT_EQ(timerqueue_linked_prev(&linked[2]), nullptr);
	EXPECT_EQ(timerqueue_linked_prev(&linked[1]), &linked[0]);

	EXPECT_TRUE(del(0));
	EXPECT_FALSE(timerqueue_linked_node_queued(&linked[0]));
	EXPECT_TRUE(timerqueue_linked_node_queued(&linked[1]));
	EXPECT_TRUE(del(2));
	EXPECT_FALSE(del(1));
	EXPECT_EQ(timerqueue_linked_first(&linked_head), nullptr);
}

TEST_F(Queue, TimerStaysInPlaceUpToItsNeighbours)
{
	fill({ 10, 20, 30 });
	EXPECT_TRUE(modify(1, 10));
	EXPECT_TRUE(modify(1, 30));
	EXPECT_TRUE(modify(0, INT64_MIN));
	EXPECT_TRUE(modify(2, KTIME_MAX));
	EXPECT_EQ(linked_order(), (Order{ 0, 1, 2 }));

	fill({ 10, 20, 30 });
	EXPECT_FALSE(modify(1, 31));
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

TEST_F(Queue, PassingOneNeighbourLeavesEveryTreeOfSevenInShape)
{
	std::vector<ktime_t> keys{ 10, 20, 30, 40, 50, 60, 70 };

	do {
		fill(keys);
		const Order order = linked_order();
		const auto before = shape();

		for (size_t at = 0; at + 1 < order.size(); at++) {
			size_t timer = order[at];
			Order swapped = order;

			std::swap(swapped[at], swapped[at + 1]);
			modify(timer, keys[timer] + 15);
			ASSERT_TRUE(valid());
			ASSERT_EQ(linked_order(), swapped);
			ASSERT_EQ(shape(), before);

			modify(timer, keys[timer]);
			ASSERT_TRUE(valid());
			ASSERT_EQ(linked_order(), order);
			ASSERT_EQ(shape(), before);
		}
	} while (std::next_permutation(keys.begin(), keys.end()));
}

/* From any place to any other, so both along the list and from the root. */
TEST_F(Queue, ARequeuedTimerGoesBehindItsEquals)
{
	const std::vector<ktime_t> keys{ 2, 4, 4, 6, 8, 10, 10, 10, 12, 14, 16, 16 };

	for (size_t timer = 0; timer < keys.size(); timer++) {
		for (ktime_t key = 1; key <= keys.back() + 1; key++) {
			fill(keys);
			Order expected = linked_order();

			/* Also where the key fits, which wastes time and must do no harm. */
			linked[timer].expires = key;
			timerqueue_linked_requeue(&linked_head, &linked[timer]);

			expected.erase(expected.begin() + timer);
			expected.insert(std::find_if(expected.begin(), expected.end(),
						     [&](size_t i) { return keys[i] > key; }),
					timer);
			ASSERT_TRUE(valid());
			ASSERT_EQ(linked_order(), expected) << "timer " << timer << ", key " << key;
		}
	}
}

/* No queue takes this way into an empty tree, and few to the front. */
TEST_F(Queue, AddingFromTheRootTellsLeftmost)
{
	auto add_from_root = [&](size_t i, ktime_t expires) {
		linked[i].expires = expires;
		return rb_add_linked(&linked[i].node, &linked_head.rb_root, expires_before);
	};

	reset(4);
	EXPECT_TRUE(add_from_root(0, 20));
	EXPECT_FALSE(add_from_root(1, 20));
	EXPECT_TRUE(add_from_root(2, 10));
	EXPECT_FALSE(add_from_root(3, 15));
	EXPECT_EQ(linked_order(), (Order{ 2, 3, 0, 1 }));
	EXPECT_TRUE(valid());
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
	/* Timer 1 is the root, 0 and 2 are black, and 3 is red. */
	auto verdict = [&](const std::function<void()> &damage) {
		fill({ 10, 20, 30, 40 });
		damage();
		EXPECT_FALSE(check_timerqueue_linked(&linked_head));
		return take_violation();
	};
	auto links = [&](size_t i) -> rb_node_linked & { return linked[i].node; };

	EXPECT_EQ(verdict([&] { linked[0].expires = 21; }), "queue-sorted");
	EXPECT_EQ(verdict([&] { links(0).node.__rb_parent_color ^= 1; }), "queue-sorted");
	EXPECT_EQ(verdict([&] { links(1).node.__rb_parent_color ^= 1; }), "queue-sorted");
	EXPECT_EQ(verdict([&] { links(3).node.rb_left = &links(1).node; }), "queue-sorted");
	EXPECT_EQ(verdict([&] { links(2).prev = &links(0); }), "links-match-tree");
	EXPECT_EQ(verdict([&] { links(0).next = &links(2); }), "links-match-tree");
	EXPECT_EQ(verdict([&] { links(3).next = &links(0); }), "links-match-tree");
	EXPECT_EQ(verdict([&] { linked_head.rb_root.rb_leftmost = &links(1); }),
		  "links-match-tree");

	fill({ 10, 20, 30 });
	plain[2].expires = linked[2].expires = 19;
	EXPECT_FALSE(check_timerqueue(&plain_head));
	EXPECT_EQ(take_violation(), "queue-sorted");
	EXPECT_FALSE(check_timerqueue_linked_node(&linked[2]));
	EXPECT_EQ(take_violation(), "queue-sorted");

	del(2);
	links(2).prev = &links(1);
	EXPECT_FALSE(check_timerqueue_linked_node(&linked[2]));
	EXPECT_EQ(take_violation(), "links-match-tree");
}

} // namespace
