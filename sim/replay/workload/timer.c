// SPDX-License-Identifier: GPL-2.0-only
/* When each CPU's timers are due. The queues under test are the machines' own. */
#include "world.h"

static struct timer *first_timer(const struct cpu *cpu)
{
	struct tree_node *first = tree_first_from(cpu->timers, INT64_MIN);

	return first ? node_entry(first, struct timer, node) : NULL;
}

static void unqueue(struct timer *timer)
{
	struct cpu *cpu = timer->cpu;

	if (!cpu)
		return;
	timer->cpu = NULL;
	tree_erase(&cpu->timers, &timer->node);
	if (timer->op.expires == cpu->next_expiry)
		cpu->next_expiry = cpu->timers ? first_timer(cpu)->node.key : NEVER;
}

static void queue(struct world *world, struct cpu *cpu, struct timer *timer, int64_t expires,
		  int64_t slack)
{
	unqueue(timer);
	timer->cpu = cpu;
	timer->op.soft_expires = expires;
	timer->op.expires = expires + slack;
	timer->node = (struct tree_node){ .key = timer->op.expires,
					  .serial = ++world->last_serial };
	tree_insert(&cpu->timers, &timer->node);
	cpu->next_expiry = MIN(cpu->next_expiry, timer->op.expires);
}

void timer_start(struct world *world, struct timer *timer, int64_t expires, int64_t slack)
{
	struct cpu *old = timer->cpu;

	queue(world, world->this_cpu, timer, expires, slack);
	if (old)
		world_update(world, old);
	world_emit(world, (struct op){ .type = OP_TIMER_START, .timer = timer->op });
}

void timer_cancel(struct world *world, struct timer *timer)
{
	struct cpu *old = timer->cpu;

	if (!old)
		return;
	unqueue(timer);
	world_update(world, old);
	world_emit(world, (struct op){ .type = OP_TIMER_CANCEL, .timer = timer->op });
}

/* No operation says so: starting the hrtick is up to the code under test. */
void timer_set_hrtick(struct world *world, struct cpu *cpu, int64_t slice_end)
{
	if (slice_end == OP_NO_SLICE)
		unqueue(&cpu->hrtick);
	else
		queue(world, cpu, &cpu->hrtick, slice_end, 0);
	world_update(world, cpu);
}

void timer_start_tick(struct world *world)
{
	struct timer *tick = &world->this_cpu->tick;

	if (!tick->cpu)
		timer_start(world, tick, (world->now / TICK_NS + 1) * TICK_NS, 0);
}

void timer_run_expired(struct world *world)
{
	struct timer *timer;

	while ((timer = first_timer(world->this_cpu)) && timer->op.soft_expires <= world->now) {
		unqueue(timer);
		world_emit(world, (struct op){ .type = OP_EXPIRE, .timer = timer->op });
		if (timer->expire)
			timer->expire(world, timer);
	}
}

static void tick(struct world *world, struct timer *timer)
{
	world_emit(world, (struct op){ .type = OP_TICK });
	fair_update(world, world->this_cpu);
	balance_push(world);
	timer_start_tick(world);
}

static void hrtick(struct world *world, struct timer *timer)
{
	fair_resched(world, world->this_cpu);
}

void timer_init_cpu(struct cpu *cpu)
{
	cpu->next_expiry = NEVER;
	cpu->tick = (struct timer){ .op = { .id = 1 + cpu->id, .pinned = true }, .expire = tick };
	cpu->hrtick = (struct timer){ .op.id = OP_HRTICK, .expire = hrtick };
}
