// SPDX-License-Identifier: GPL-2.0-only
/* The linked queue through its own interface, with no hrtimer core above it and no budgets. */
#include <linux/timerqueue_linked.h>

#include <queue_invariants.h>

#include "timer_own.h"

#define NR_NODES 40

/* Enough for a tree with three levels, in which every case of a search and a split occurs. */
#define LONG_QUEUE 22
#define BUSY_STEPS 400

static unsigned int nr_usable, nr_keys;
static struct timerqueue_linked_head head;
static struct timerqueue_linked_node nodes[NR_NODES];

/* What was asked for: the keys, zero if a node is not queued, and the nodes in their order. */
static u8 keys[NR_NODES], order[NR_NODES];
static unsigned int length;

static void expect(bool holds, const char *what)
{
	if (!holds)
		env_violation("AS-ASKED", "the queue is wrong about %s", what);
}

static void check_contents(void)
{
	const struct timerqueue_linked_node *node = timerqueue_linked_first(&head);

	if (!check_timerqueue_linked(&head, NULL))
		return;
	for (unsigned int at = 0; at < length && node; at++) {
		expect(node == &nodes[order[at]], "its order");
		expect(node->expires == keys[order[at]], "an expiry");
		node = timerqueue_linked_next(&head, node);
		expect(!node == (at == length - 1), "its length");
	}
	expect(!timerqueue_linked_first(&head) == !length, "being empty");
}

/* These two return the node's position. */
static unsigned int expect_added(unsigned int number, unsigned int key)
{
	unsigned int at = length++;

	for (; at && keys[order[at - 1]] > key; at--)
		order[at] = order[at - 1];
	order[at] = number;
	keys[number] = key;
	return at;
}

static unsigned int expect_deleted(unsigned int number)
{
	unsigned int position = 0;

	while (order[position] != number)
		position++;
	for (unsigned int at = position; at < length - 1; at++)
		order[at] = order[at + 1];
	order[--length] = keys[number] = 0;
	return position;
}

static void add_with_key(unsigned int number, unsigned int key)
{
	bool is_first = !expect_added(number, key);

	nodes[number].expires = key;
	expect(timerqueue_linked_add(&head, &nodes[number]) == is_first, "the first timer");
	check_contents();
}

static void add(unsigned int number)
{
	add_with_key(number, 1 + check_choose(nr_keys));
}

static void del(unsigned int number)
{
	expect_deleted(number);
	expect(timerqueue_linked_del(&head, &nodes[number]) == (length > 0), "being empty");
	check_timerqueue_linked_node(&head, &nodes[number]);
	check_contents();

	/* What is left in the node would tell equal states apart. */
	nodes[number].expires = 0;
}

/* The library promises that a timer stays in place just if it passes no other. */
static void modify_to_key(unsigned int number, unsigned int key)
{
	unsigned int position = expect_deleted(number);
	bool passes_none = expect_added(number, key) == position, was_settled = !head.newest;
	bool stayed = timerqueue_linked_modify(&head, &nodes[number], key);

	expect(!was_settled || stayed == passes_none, "staying in place");
	check_contents();
	if (stayed)
		check_reach("a change in place");
	else
		check_reach("a requeue");
}

static void modify(unsigned int number)
{
	modify_to_key(number, 1 + check_choose(nr_keys));
}

static void settle(unsigned int unused)
{
	timerqueue_linked_settle(&head);
	expect(!head.newest, "being settled");
	check_contents();
}

/* Runs empty out, and their bounds grow stale, only in histories too long to search. */
static void keep_busy(unsigned int seed)
{
	u32 random = seed;

	for (unsigned int step = 0; step < BUSY_STEPS; step++) {
		bool is_filling = step % (BUSY_STEPS / 2) < BUSY_STEPS / 3;
		unsigned int number, key;

		random = random * 1664525 + 1013904223;
		number = (random >> 24) % NR_NODES;
		key = 1 + (random >> 16 & 0xff) % nr_keys;
		if (!keys[number] && is_filling)
			add_with_key(number, key);
		else if (keys[number] && is_filling && step % 4)
			modify_to_key(number, key);
		else if (keys[number])
			del(number);
	}
}

static enum op_chance is_queued(unsigned int number)
{
	return keys[number] != 0;
}

static enum op_chance is_free(unsigned int number)
{
	return number < nr_usable && !keys[number];
}

static enum op_chance is_unsettled(unsigned int unused)
{
	return head.newest != NULL;
}

static enum op_chance is_empty(unsigned int unused)
{
	return !length;
}

#define QUEUE_OP(op_run, op_enabled, args)                \
	static const struct check_op op_node_##op_run = { \
		.name = #op_run,                          \
		.kind = OP_TASK,                          \
		.nr_args = args,                          \
		.enabled = op_enabled,                    \
		.run = op_run,                            \
	}

QUEUE_OP(add, is_free, LONG_QUEUE + 1);
QUEUE_OP(del, is_queued, LONG_QUEUE + 1);
QUEUE_OP(modify, is_queued, LONG_QUEUE + 1);
QUEUE_OP(settle, is_unsettled, 1);
QUEUE_OP(keep_busy, is_empty, 8);

TIMER_WORLD(no_timers, .nr_timers = 0);

static void an_empty_queue(void)
{
	no_timers();
	nr_usable = 4;
	nr_keys = 3;
	timerqueue_linked_init_head(layer_poison(&head, sizeof(head)));
	for (unsigned int number = 0; number < NR_NODES; number++)
		timerqueue_linked_init(layer_poison(&nodes[number], sizeof(nodes[number])));
}

CHECK_SCENARIO(bare_queue) = {
	.name = "timer/bare-queue",
	.about = "every order of four timers in a linked queue",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = an_empty_queue,
	.ops = { { &op_node_add, 0 },
		 { &op_node_del, 0 },
		 { &op_node_modify, 0 },
		 { &op_node_settle, 0 } },
	.covers = { "a change in place", "a requeue" },
};

/* A key is free on either side of each timer. */
static void a_long_queue(void)
{
	an_empty_queue();
	nr_usable = LONG_QUEUE + 1;
	nr_keys = 2 * LONG_QUEUE + 1;
	for (unsigned int number = 0; number < LONG_QUEUE; number++)
		add_with_key(number, 2 * (number + 1));
}

CHECK_SCENARIO(long_queue) = {
	.name = "timer/long-queue",
	.about =
		"in a linked queue with an index, any timer leaves, or joins or moves to any place",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = a_long_queue,
	.ops = { { &op_node_settle, 0 } },
	.pools[PHASE_RACE] = { 1, { &op_node_add, &op_node_del, &op_node_modify } },
	.covers = { "a change in place", "a requeue" },
};

static void a_queue_with_many_keys(void)
{
	an_empty_queue();
	nr_keys = NR_NODES;
}

CHECK_SCENARIO(busy_queue) = {
	.name = "timer/busy-queue",
	.about = "a linked queue fills and drains, in eight fixed histories",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = a_queue_with_many_keys,
	.ops = { { &op_node_keep_busy, 1 } },
	.covers = { "a change in place", "a requeue" },
};
