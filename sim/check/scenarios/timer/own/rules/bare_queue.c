// SPDX-License-Identifier: GPL-2.0-only
/* The linked queue through its own interface, with no hrtimer core above it and no budgets. */
#include <linux/timerqueue_linked.h>

#include <queue_invariants.h>

#include "timer_own.h"

#define NR_NODES 7

static unsigned int nr_usable, nr_keys;
static struct timerqueue_linked_head head;
static struct timerqueue_linked_node nodes[NR_NODES];
static ktime_t keys[NR_NODES]; /* as asked for, or zero if the node is not queued */

static void expect(bool holds, const char *what)
{
	if (!holds)
		env_violation("AS-ASKED", "the queue is wrong about %s", what);
}

static unsigned int nr_queued(void)
{
	unsigned int count = 0;

	for (unsigned int number = 0; number < NR_NODES; number++)
		count += keys[number] != 0;
	return count;
}

static void check_contents(void)
{
	const struct timerqueue_linked_node *node = timerqueue_linked_first(&head);
	unsigned int count = 0;

	if (!check_timerqueue_linked(&head))
		return;
	for (; node; node = timerqueue_linked_next(node), count++)
		expect(node->expires == keys[node - nodes], "an expiry");
	expect(count == nr_queued(), "its length");
}

/* Of the timers besides @number, how many expire before @key. */
static unsigned int nr_before(unsigned int number, ktime_t key)
{
	unsigned int count = 0;

	for (unsigned int other = 0; other < NR_NODES; other++)
		count += other != number && keys[other] && keys[other] < key;
	return count;
}

static unsigned int position_of(unsigned int number)
{
	const struct timerqueue_linked_node *node = timerqueue_linked_first(&head);
	unsigned int position = 0;

	for (; node && node != &nodes[number]; node = timerqueue_linked_next(node))
		position++;
	return position;
}

static void add_with_key(unsigned int number, ktime_t key)
{
	unsigned int position = nr_before(number, key + 1);

	nodes[number].expires = keys[number] = key;
	expect(timerqueue_linked_add(&head, &nodes[number]) == !position, "the first timer");
	check_contents();
	expect(position_of(number) == position, "the place of a new timer");
}

static void add(unsigned int number)
{
	add_with_key(number, 1 + check_choose(nr_keys));
}

static void del(unsigned int number)
{
	keys[number] = 0;
	expect(timerqueue_linked_del(&head, &nodes[number]) == (nr_queued() > 0), "being empty");
	expect(!timerqueue_linked_node_queued(&nodes[number]), "a deleted timer");
	check_contents();

	/* What is left in the node would tell equal states apart. */
	nodes[number] = (struct timerqueue_linked_node){ 0 };
	timerqueue_linked_init(&nodes[number]);
}

static void modify(unsigned int number)
{
	ktime_t key = 1 + check_choose(nr_keys);
	unsigned int position = position_of(number);
	bool fits = position >= nr_before(number, key) && position <= nr_before(number, key + 1);

	keys[number] = key;
	expect(timerqueue_linked_modify(&head, &nodes[number], key) == fits, "staying in place");
	check_contents();
	if (fits) {
		check_reach("a change in place");
		return;
	}
	expect(position_of(number) == nr_before(number, key + 1), "the place of a requeued timer");
	check_reach("a requeue");
}

static enum op_chance is_queued(unsigned int number)
{
	return keys[number] != 0;
}

static enum op_chance is_free(unsigned int number)
{
	return number < nr_usable && !keys[number];
}

#define NODE_OP(op_run, op_enabled)                       \
	static const struct check_op op_node_##op_run = { \
		.name = #op_run,                          \
		.kind = OP_TASK,                          \
		.nr_args = NR_NODES,                      \
		.enabled = op_enabled,                    \
		.run = op_run,                            \
	}

NODE_OP(add, is_free);
NODE_OP(del, is_queued);
NODE_OP(modify, is_queued);

TIMER_WORLD(no_timers, .nr_timers = 0);

static void an_empty_queue(void)
{
	no_timers();
	nr_usable = 4;
	nr_keys = 3;
	timerqueue_linked_init_head(layer_poison(&head, sizeof(head)));
	for (unsigned int number = 0; number < NR_NODES; number++)
		timerqueue_linked_init(&nodes[number]);
}

CHECK_SCENARIO(bare_queue) = {
	.name = "timer/bare-queue",
	.about = "every order and shape of four timers in a linked queue",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = an_empty_queue,
	.ops = { { &op_node_add, 0 }, { &op_node_del, 0 }, { &op_node_modify, 0 } },
	.covers = { "a change in place", "a requeue" },
};

/* Longer than the queue will walk, with a key free on either side of each timer. */
static void a_long_queue(void)
{
	an_empty_queue();
	nr_usable = NR_NODES;
	nr_keys = 2 * NR_NODES - 1;
	for (unsigned int number = 0; number < NR_NODES - 1; number++)
		add_with_key(number, 2 * ((ktime_t)number + 1));
}

CHECK_SCENARIO(long_queue) = {
	.name = "timer/long-queue",
	.about = "a timer joins six in a linked queue, and any of them moves to any place",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = a_long_queue,
	.ops = { { &op_node_add, 1 }, { &op_node_modify, 1 } },
	.covers = { "a change in place", "a requeue" },
};
