// SPDX-License-Identifier: GPL-2.0-only
/* The public machine's timers and its clock. Callers poll, so no call can run inside another. */
#include <linux/container_of.h>
#include <linux/hrtimer.h>
#include <linux/minmax.h>
#include <linux/slab.h>

#include <clock_hw.h>

#include "api.h"

struct api_timer {
	struct hrtimer hrtimer;
	struct schedlab_machine *machine;
	struct api_timer *next_expired;
	struct schedlab_expiry expiry;
	unsigned int started_on;
};

static bool is_valid_time(int64_t ns)
{
	return ns >= 0 && ns <= SCHEDLAB_MAX_NS;
}

static int find_timer(struct schedlab_machine *machine, int number, struct api_timer **timer)
{
	int err = machine_check(machine);

	if (err)
		return err;
	*timer = handles_find(&machine->timers, number);
	return *timer ? 0 : -ESRCH;
}

/* No interrupt is taken until the list is empty, so a timer is never on it twice. */
static enum hrtimer_restart note_expiry(struct hrtimer *hrtimer)
{
	struct api_timer *timer = container_of(hrtimer, struct api_timer, hrtimer);

	timer->expiry.ns = sim_now;
	timer->expiry.cpu = smp_processor_id();
	timer->next_expired = NULL;
	*timer->machine->expired_tail = timer;
	timer->machine->expired_tail = &timer->next_expired;
	return HRTIMER_NORESTART;
}

int schedlab_timer_create(struct schedlab_machine *machine)
{
	int err = machine_check(machine) ?: handles_reserve(&machine->timers);
	struct api_timer *timer;

	if (err)
		return err;
	timer = kzalloc_obj(struct api_timer);
	if (!timer)
		return -ENOMEM;

	layer_enter_cpu(0);
	hrtimer_init(&timer->hrtimer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	timer->hrtimer.function = note_expiry;
	timer->machine = machine;
	timer->expiry.timer = handles_add(&machine->timers, timer);
	return timer->expiry.timer;
}

int schedlab_timer_start(struct schedlab_machine *machine, int timer, unsigned int cpu,
			 int64_t expires_ns, int64_t slack_ns)
{
	struct api_timer *t;
	int err = find_timer(machine, timer, &t);

	if (err)
		return err;
	if (cpu >= nr_cpu_ids || !is_valid_time(expires_ns) || !is_valid_time(slack_ns))
		return -EINVAL;

	t->started_on = cpu;
	layer_enter_cpu(cpu);
	hrtimer_start_range_ns(&t->hrtimer, expires_ns, slack_ns, HRTIMER_MODE_ABS_PINNED_HARD);
	return machine_finish(0);
}

int schedlab_timer_cancel(struct schedlab_machine *machine, int timer)
{
	struct api_timer *t;
	int err = find_timer(machine, timer, &t);

	if (err)
		return err;
	layer_enter_cpu(t->started_on);
	return machine_finish(hrtimer_cancel(&t->hrtimer));
}

/* Take the first timer interrupt that is due by @until. Returns false if there is none. */
static bool take_interrupt(u64 until)
{
	u64 earliest = CLOCK_HW_NEVER;
	unsigned int cpu, first = 0;

	for_each_possible_cpu(cpu) {
		u64 due = clock_hw_expiry(cpu);

		if (due < earliest) {
			earliest = due;
			first = cpu;
		}
	}
	if (earliest > until)
		return false;

	sim_now = max(sim_now, earliest);
	layer_enter_cpu(first);
	clock_hw_ack(first);
	env_interrupt(LOCAL_TIMER_VECTOR, env_resting_origin());
	return true;
}

int schedlab_machine_advance(struct schedlab_machine *machine, int64_t until_ns,
			     struct schedlab_expiry *expiry)
{
	int err = machine_check(machine);

	if (err)
		return err;
	if (!expiry || !is_valid_time(until_ns) || (u64)until_ns < sim_now)
		return -EINVAL;

	while (!machine->expired) {
		if (!take_interrupt(until_ns)) {
			sim_now = until_ns;
			return machine_finish(0);
		}
	}
	*expiry = machine->expired->expiry;
	machine->expired = machine->expired->next_expired;
	if (!machine->expired)
		machine->expired_tail = &machine->expired;
	return machine_finish(1);
}
