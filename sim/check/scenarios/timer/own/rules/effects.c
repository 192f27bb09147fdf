// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a strict world asks besides safety: that each mechanism does what it is for, and nothing
 * when it is off. These rules have one right answer only with no race.
 */
#include <linux/hrtimer_decisions.h>
#include <linux/minmax.h>
#include <linux/tick.h>

#include <clock_hooks.h>
#include <timer_watch.h>

#include "timer_own.h"

#define FILTER_NS	(5 * NSEC_PER_USEC)
#define PASSES_TO_HANG	3
#define MIN_DELTA_TICKS 15

/* The validators, to which every trace point is passed on. */
static const struct timer_observer *validators;
static const struct clock_probes *clock_validators;

/* Each goes back to zero with its operation or interrupt, and so adds no states. */
static struct tally {
	bool on;
	u8 writes, cancels;
} tally;
static u8 callbacks[NR_CPUS];
static unsigned int bystanders; /* a bit for each CPU that had no timers when the clock was set */

/* While the CPU's hrtick is queued. */
static ktime_t hrtick_expiries[NR_CPUS];

static const struct hrtimer_cpu_base *base_of(unsigned int cpu)
{
	return per_cpu_ptr(&hrtimer_bases, cpu);
}

static const struct clock_event_device *device_of(unsigned int cpu)
{
	return per_cpu_ptr(&tick_cpu_device, cpu);
}

static bool is_own_hrtick(const struct hrtimer *timer)
{
	return timer == &cpu_rq(check_this_cpu())->hrtick_timer;
}

static bool world_has(enum hrtimer_mode mode)
{
	for (unsigned int number = 0; number < world->nr_timers; number++) {
		if (timer_mode(number) & mode)
			return true;
	}
	return false;
}

/* Linux's idle code goes by next_event, to know whether and when the CPU will wake. */
static void check_next_event(unsigned int cpu)
{
	const struct clock_event_device *dev = device_of(cpu);
	u64 fires = clock_hw_expiry(cpu);

	if (fires == CLOCK_HW_NEVER ? dev->next_event == KTIME_MAX :
				      fires <= dev->next_event + 2 * dev->min_delta_ns)
		return;
	env_violation("DEVICE-FOLLOWS", "the device of CPU %u says %lld, and fires at %llu", cpu,
		      dev->next_event, fires);
}

static void on_start(struct hrtimer *timer)
{
	ktime_t *queued = &hrtick_expiries[check_this_cpu()], expires = timer->node.expires;

	if (is_own_hrtick(timer)) {
		if (env_feat(HRTICK_FILTER) && *queued && expires <= *queued + FILTER_NS &&
		    expires >= *queued - FILTER_NS)
			env_violation("MECHANISM", "the hrtick moves from %lld to only %lld",
				      *queued, expires);
		*queued = expires;
	}
	validators->start(timer);
}

static void on_cancel(struct hrtimer *timer)
{
	const struct rq *rq = cpu_rq(check_this_cpu());

	tally.cancels += tally.on;
	if (is_own_hrtick(timer)) {
		hrtick_expiries[rq->cpu] = 0;
		if (env_feat(HRTICK_DEFER) && rq->curr != rq->idle &&
		    rq->curr == watch_of(rq->cpu)->prev)
			env_violation("MECHANISM", "a task stays on CPU %u, and loses its hrtick",
				      rq->cpu);
	}
	validators->cancel(timer);
}

static void on_expire_entry(struct hrtimer *timer)
{
	unsigned int cpu = check_this_cpu();

	if (is_own_hrtick(timer))
		hrtick_expiries[cpu] = 0;
	if (watch_of(cpu)->in_interrupt) {
		callbacks[cpu]++;
		check_next_event(cpu);
		/* Other CPUs go by this, to hand a timer only to a device that is armed. */
		if (base_of(cpu)->expires_next != KTIME_MAX)
			env_violation("DEVICE-FOLLOWS", "CPU %u has fired, and says %lld", cpu,
				      base_of(cpu)->expires_next);
	}
	validators->expire_entry(timer);
}

/* A pass that runs no callback takes no time, and so leaves nothing overdue. */
static void on_hang(ktime_t now)
{
	if (callbacks[check_this_cpu()] < PASSES_TO_HANG)
		env_violation("NO-WASTE", "an interrupt gives up after %u callbacks",
			      callbacks[check_this_cpu()]);
	validators->hang(now);
}

static void on_rearm(ktime_t expires)
{
	const struct cpu_watch *watch = watch_of(check_this_cpu());

	tally.writes += tally.on;
	if (world->low_resolution)
		env_violation("MECHANISM", "a timer writes the device of the periodic tick");
	if (watch->backoff == BACKOFF_DUE && expires < watch->hang_at + watch->longest_backoff)
		env_violation("backoff-holds", "tasks get %lld ns, and are owed %lld",
			      expires - watch->hang_at, watch->longest_backoff);
	validators->rearm(expires);
}

static void on_interrupt_exit(bool worked)
{
	unsigned int cpu = check_this_cpu();

	if (callbacks[cpu] && !worked)
		env_violation("MECHANISM", "an interrupt that ran a timer counts as empty");
	if (hrtimer_window_open(base_of(cpu)) != env_feat(DEFERRED_REARM))
		env_violation("MECHANISM", "the interrupt does not go by deferred-rearm");
	callbacks[cpu] = 0;
	validators->interrupt_exit(worked);
}

static void on_exit_work(unsigned long before, unsigned long after)
{
	if ((before & _TIF_NEED_RESCHED) && (before & _TIF_HRTIMER_REARM) &&
	    !hrtimer_window_open(base_of(check_this_cpu())))
		env_violation("MECHANISM", "the window closes just ahead of schedule()");
	validators->exit_work(before, after);
}

static void on_softirq_entry(void)
{
	if (!world_has(HRTIMER_MODE_SOFT))
		env_violation("NO-WASTE", "the softirq runs, and no timer is meant for it");
	validators->softirq_entry();
}

static void on_clock_set_entry(void)
{
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		bystanders |= base_of(cpu)->active_bases ? 0 : BIT(cpu);
	validators->clock_set_entry();
}

static void on_clock_set_exit(void)
{
	bystanders = 0;
	validators->clock_set_exit();
}

static void on_retrigger(void)
{
	unsigned int cpu = check_this_cpu();

	if (!watch_of(cpu)->retrigger_due && (bystanders & BIT(cpu)))
		env_violation("NO-WASTE", "a clock change interrupts CPU %u, which has no timers",
			      cpu);
	validators->retrigger();
}

static void on_hrtick_request(struct rq *rq)
{
	if (rq->nr_running <= 1 || !world->slices)
		env_violation("NO-WASTE", "CPU %u asks for an hrtick that ends no slice", rq->cpu);
	if (!watch_of(rq->cpu)->in_schedule && rq->hrtick_timer.shadow.owed)
		env_violation("NO-WASTE", "an enqueue moves the hrtick of CPU %u", rq->cpu);
	validators->hrtick_request(rq);
}

static void on_fair_pick(struct rq *rq, bool repick, s64 slice_left, unsigned int nr_queued)
{
	if (!env_feat(HRTICK_DEFER) && rq->hrtick_timer.shadow.owed)
		env_violation("MECHANISM", "the hrtick's update waits, with hrtick-defer off");
	validators->fair_pick(rq, repick, slice_left, nr_queued);
}

static void on_expiry_to_cycles(enum clocksource_ids id, ktime_t expires, u64 cycles)
{
	if (!env_feat(COUPLED_CLOCKEVENT))
		env_violation("MECHANISM", "an expiry is converted, with coupled-clockevent off");
	clock_validators->expiry_to_cycles(id, expires, cycles);
}

void effects_setup(void)
{
	static struct timer_observer observer;
	static struct clock_probes probes;

	validators = timer_observer;
	observer = *validators;
	observer.start = on_start;
	observer.cancel = on_cancel;
	observer.expire_entry = on_expire_entry;
	observer.hang = on_hang;
	observer.rearm = on_rearm;
	observer.interrupt_exit = on_interrupt_exit;
	observer.exit_work = on_exit_work;
	observer.softirq_entry = on_softirq_entry;
	observer.clock_set_entry = on_clock_set_entry;
	observer.clock_set_exit = on_clock_set_exit;
	observer.retrigger = on_retrigger;
	observer.hrtick_request = on_hrtick_request;
	observer.fair_pick = on_fair_pick;
	timer_observer = &observer;

	clock_validators = clock_probes;
	probes = *clock_validators;
	probes.expiry_to_cycles = on_expiry_to_cycles;
	clock_probes = &probes;
}

/* Another CPU's cancel, a lazy timer or a clock that is set back can leave a device early. */
static bool device_may_be_early(void)
{
	return check_nr_cpus() > 1 || world->slices || world_has(HRTIMER_MODE_LAZY_REARM) ||
	       tk_core.clock_was_set_seq > 1;
}

static void check_armed_for_first(unsigned int cpu)
{
	bool exact = env_feat(COUPLED_CLOCKEVENT) && !timer_adapter_clock_rounds();
	ktime_t first = KTIME_MAX, armed = device_of(cpu)->next_event;

	if (world->low_resolution || watch_of(cpu)->backoff != BACKOFF_NONE)
		return;
	for (unsigned int number = 0; number < world->nr_timers; number++) {
		if (timers[number].is_queued)
			first = min(first, timer_deadline(number));
	}
	if (exact ? armed != first : armed < first)
		env_violation("DEVICE-FOLLOWS", "the device is armed for %lld, not %lld", armed,
			      first);
	if (first == KTIME_MAX && clock_hw_expiry(cpu) != CLOCK_HW_NEVER)
		env_violation("DEVICE-FOLLOWS", "the device will fire, and there is no timer");
}

void effects_check_at_rest(void)
{
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		check_next_event(cpu);
	if (!device_may_be_early())
		check_armed_for_first(0);
	if (tk_core.read_inlined != (env_feat(INLINE_READ) && tk_core.clock == &clocksource_tsc))
		env_violation("MECHANISM", "the counter's read does not go by inline-read");
}

static struct tally run_tallied(const struct check_op *op, unsigned int arg)
{
	struct tally result;

	tally.on = true;
	op->run(arg);
	result = tally;
	tally = (struct tally){ 0 };
	return result;
}

/* For a start or a cancel. */
static void run_and_check_writes(const struct check_op *op, unsigned int arg)
{
	unsigned int cpu = check_this_cpu();
	ktime_t before = device_of(cpu)->next_event;
	u64 old_expiry = clock_hw_expiry(cpu);
	unsigned int writes = run_tallied(op, arg).writes;
	bool rounds = timer_adapter_clock_rounds() || !env_feat(COUPLED_CLOCKEVENT);

	if (writes > (rounds || device_of(cpu)->next_event != before))
		env_violation("NO-WASTE", "%u writes take the device from %lld to %lld", writes,
			      before, device_of(cpu)->next_event);
	if (clock_hw_expiry(cpu) != old_expiry && clock_hw.device == CLOCK_HW_COUNTDOWN &&
	    clock_hw_expiry(cpu) <
		    check_now + clock_hw_time_of(&clock_hw.countdown, MIN_DELTA_TICKS))
		env_violation("MIN-DELAY", "the device is given less than its shortest delay");
}

static unsigned int nearest_busy_cpu(unsigned int self)
{
	for (unsigned int distance = 0; distance < check_nr_cpus(); distance++) {
		const struct rq *rq = cpu_rq((self + distance) % check_nr_cpus());

		if (base_of(rq->cpu)->online && (rq->curr != rq->idle || rq->nr_running))
			return rq->cpu;
	}
	return self;
}

/* The CPU that a start offers @timer to. */
static unsigned int offered_to(const struct hrtimer *timer, enum request request)
{
	unsigned int self = check_this_cpu();
	bool stays_idle = tick_nohz_tick_stopped() && !(current->thread_flags & _TIF_NEED_RESCHED);
	bool keeps = base_of(self)->next_timer == timer ||
		     (env_feat(TIMER_LOCALITY) && !stays_idle);

	if (request == PINNED || (timer->base->cpu_base == base_of(self) && keeps))
		return self;
	return nearest_busy_cpu(self);
}

static void watched_start(unsigned int arg)
{
	const struct hrtimer *timer = &timers[arg / NR_REQUESTS];
	unsigned int cpu = offered_to(timer, arg % NR_REQUESTS);
	ktime_t armed = base_of(cpu)->expires_next;

	run_and_check_writes(&op_start, arg);
	if (timer_deadline(timer - timers) < armed)
		cpu = check_this_cpu();
	if (base_of(check_this_cpu())->online && timer->base->cpu_base != base_of(cpu))
		env_violation("PLACEMENT", "a timer goes to CPU %u, not to CPU %u",
			      timer->base->cpu_base->cpu, cpu);
}

static void watched_cancel(unsigned int number)
{
	run_and_check_writes(&op_cancel, number);
}

static void watched_nohz(unsigned int restart)
{
	bool cancels = restart && timers[0].is_queued && !env_feat(TICK_RESTART);

	if (run_tallied(&op_nohz, restart).cancels != cancels)
		env_violation("MECHANISM", "the tick's restart does not go by tick-restart");
	if (tick_nohz_tick_stopped() == restart)
		env_violation("AS-ASKED", "the tick is %s", restart ? "stopped" : "running");
}

/* In the delay, the task must get its weighted slice from what interrupts leave of the CPU. */
static void size_slice(unsigned int arg)
{
	static const unsigned long weights[] = { 15, 1024, 88761 }; /* nice 19, 0 and -20 */
	static const unsigned long irq_shares[] = { 0, 1, 512, 1023, 1024 };
	unsigned long weight = weights[check_choose(ARRAY_SIZE(weights))];
	unsigned long irq_share = irq_shares[check_choose(ARRAY_SIZE(irq_shares))];
	/* With nothing left no delay would do, so the interrupts are not allowed for. */
	u64 left = irq_share < 1024 ? 1024 - irq_share : 1024;
	u64 owed = NSEC_PER_MSEC * weight / 1024;
	u64 gets = hrtick_slice_to_delay(NSEC_PER_MSEC, weight, 10, irq_share) * left / 1024;

	if (gets > owed || gets < owed - owed / 512)
		env_violation("AS-ASKED", "a task gets %llu ns of a slice of %llu", gets, owed);
}

const struct check_op op_size_slice = {
	.name = "size a slice",
	.kind = OP_TASK,
	.run = size_slice,
};

WATCHED_OP(start, "start", NR_STARTS);
WATCHED_OP(cancel, "cancel", MAX_TIMERS);
WATCHED_OP(nohz, "the tick", 2);
