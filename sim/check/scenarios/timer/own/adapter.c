// SPDX-License-Identifier: GPL-2.0-only
/* timer_adapter.h for the project's own sources. */
#include <linux/irq_work.h>
#include <linux/tick.h>

#include <clock_internal.h>
#include <hrtick.h>

#include "timer_own.h"

struct hrtimer timers[MAX_TIMERS];
static struct callback_head works[CHECK_MAX_TASKS];
static DEFINE_PER_CPU(struct irq_work, handlers);

/* One for each pass of an interrupt. */
const unsigned int timer_adapter_overruns_to_hang = 3;

static struct task_struct *pick_next_task(struct rq *rq)
{
	return timer_pick_next_task();
}

static void task_tick(struct rq *rq, struct task_struct *curr, int queued)
{
	lockdep_assert_rq_held(rq);
	if (queued)
		timer_slice_ended();
}

static void run_handler(struct irq_work *work)
{
	timer_raised_interrupt();
}

static void check_offsets(s64 real, s64 boot, s64 tai)
{
	ktime_t now = ktime_get();

	if (ktime_get_real() - now != real || ktime_get_boottime() - now != boot ||
	    ktime_get_clocktai() - now != tai)
		env_violation("AS-ASKED", "a clock does not read what it was set to");
}

void timer_adapter_boot(void)
{
	static const struct sched_class fair_class = { pick_next_task, task_tick };

	if (world->hardware && clock_hw_select(world->hardware))
		env_fatal("SETUP", "there is no such hardware");
	/* The library boots again and again, so nothing may count on zeroes here. */
	layer_poison(&tk_core, sizeof(tk_core));
	tk_core.shift = 0; /* any will do: the boot shifts a zero by it */
	model_boot();
	check_offsets(0, 0, 0);
	if (world->low_resolution)
		hrtimer_disable_highres();
	timer_rule(watch);
	env_sched_class = &fair_class;
	hrtick_set_enabled(world->slices);
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		per_cpu(handlers, cpu) = IRQ_WORK_INIT_HARD(run_handler);
}

enum hrtimer_mode timer_mode(unsigned int number)
{
	const struct timer_kind *kind = &world->timers[number];

	return (kind->soft ? HRTIMER_MODE_SOFT : 0) | (kind->lazy ? HRTIMER_MODE_LAZY_REARM : 0) |
	       (kind->relative ? HRTIMER_MODE_REL : 0);
}

static enum hrtimer_restart callback(struct hrtimer *timer)
{
	return timer_callback(timer - timers) ? HRTIMER_RESTART : HRTIMER_NORESTART;
}

void timer_adapter_setup(unsigned int number)
{
	static const clockid_t clocks[NR_TIMER_CLOCKS] = { CLOCK_MONOTONIC, CLOCK_REALTIME,
							   CLOCK_BOOTTIME, CLOCK_TAI };

	hrtimer_init(&timers[number], clocks[world->timers[number].clock], timer_mode(number));
	timers[number].function = callback;
}

bool timer_adapter_start(unsigned int number, struct timer_start start)
{
	hrtimer_start_range_ns(&timers[number], start.expiry, start.slack,
			       timer_mode(number) | (start.relative ? HRTIMER_MODE_REL : 0) |
				       (start.pinned ? HRTIMER_MODE_PINNED : 0));
	return true;
}

int timer_adapter_try_to_cancel(unsigned int number)
{
	return hrtimer_try_to_cancel(&timers[number]);
}

int timer_adapter_cancel(unsigned int number)
{
	return hrtimer_cancel(&timers[number]);
}

bool timer_adapter_active(unsigned int number)
{
	return hrtimer_active(&timers[number]);
}

u64 timer_adapter_forward(unsigned int number, s64 now, s64 period)
{
	return hrtimer_forward(&timers[number], now, period);
}

/* The validators know from the trace points when a callback runs. */
void timer_adapter_in_callback(void)
{
}

s64 timer_adapter_next_event_without_tick(void)
{
	return (s64)hrtimer_next_event_without(&timers[0]);
}

void timer_adapter_restart_tick(s64 last, s64 now, s64 period)
{
	tick_nohz_restart(&timers[0], last, now, period);
}

void timer_adapter_set_tick_stopped(bool stopped)
{
	tick_nohz_set_stopped(stopped);
}

void timer_adapter_set_offsets(s64 real, s64 boot, s64 tai)
{
	timekeeping_set_offsets(real, boot, tai);
	if (world->strict && !check_is_setup())
		check_offsets(real, boot, tai);
}

void timer_adapter_clock_was_set(bool boot_too)
{
	clock_was_set(CLOCK_SET_WALL | (boot_too ? CLOCK_SET_BOOT : 0));
}

void timer_adapter_interrupt(enum timer_origin from)
{
	static const enum irq_origin origins[] = {
		[ORIGIN_USER] = IRQ_FROM_USER,
		[ORIGIN_KERNEL] = IRQ_FROM_KERNEL,
		[ORIGIN_IDLE] = IRQ_FROM_IDLE,
		[ORIGIN_GUEST] = IRQ_FROM_GUEST,
	};

	clock_hw_ack(check_this_cpu());
	env_interrupt(LOCAL_TIMER_VECTOR, origins[from]);
}

void timer_adapter_raise_interrupt(void)
{
	irq_work_queue(per_cpu_ptr(&handlers, check_this_cpu()));
}

static void run_task_work(struct callback_head *work)
{
	check_reach("task work");
	work->func = NULL;
}

void timer_adapter_add_task_work(void)
{
	struct callback_head *work = &works[model_current()];

	if (work->func)
		return;
	work->func = run_task_work;
	task_work_add(current, work);
}

void timer_adapter_return_to_user(void)
{
	syscall_exit_to_user_mode();
}

void timer_adapter_schedule(void)
{
	schedule();
}

void timer_adapter_preempt_current(void)
{
	set_thread_flag(TIF_NEED_RESCHED);
}

void timer_adapter_lock_rq(unsigned int cpu)
{
	raw_spin_rq_lock(cpu_rq(cpu));
}

void timer_adapter_unlock_rq(unsigned int cpu)
{
	raw_spin_rq_unlock(cpu_rq(cpu));
}

void timer_adapter_resched(unsigned int cpu)
{
	resched_curr(cpu_rq(cpu));
}

void timer_adapter_set_nr_queued(unsigned int cpu, unsigned int nr_queued)
{
	WRITE_ONCE(cpu_rq(cpu)->nr_running, nr_queued);
}

void timer_adapter_slice(unsigned int cpu, enum slice_event event, s64 left)
{
	static void (*const hooks[])(struct rq * rq, s64 slice_left, unsigned int nr_queued) = {
		[SLICE_PICK] = hrtick_fair_pick,
		[SLICE_REPICK] = hrtick_fair_repick,
		[SLICE_ENQUEUE] = hrtick_fair_enqueue,
		[SLICE_DEQUEUE] = hrtick_fair_dequeue,
	};

	hooks[event](cpu_rq(cpu), left, cpu_rq(cpu)->nr_running);
}

static unsigned int timer_cpu(const struct hrtimer *timer)
{
	unsigned int cpu = 0;

	while (cpu < check_nr_cpus() && timer->base->cpu_base != per_cpu_ptr(&hrtimer_bases, cpu))
		cpu++;
	return cpu;
}

bool timer_adapter_holds_lock_of(const void *address)
{
	size_t number = ((uintptr_t)address - (uintptr_t)timers) / sizeof(struct hrtimer);
	struct hrtimer_cpu_base *cpu_base;

	if (number >= MAX_TIMERS || !timers[number].base)
		return false;
	cpu_base = timers[number].base->cpu_base;
	return cpu_base && lockdep_is_held(&cpu_base->lock);
}

struct timer_view timer_adapter_view(unsigned int number)
{
	const struct hrtimer *timer = number < MAX_TIMERS ?
					      &timers[number] :
					      &cpu_rq(number - MAX_TIMERS)->hrtick_timer;

	return (struct timer_view){
		.queued = timer->is_queued,
		.cpu = timer_cpu(timer),
		.soft = timer->_softexpires,
		.hard = timer->node.expires,
	};
}

s64 timer_adapter_offset(enum timer_clock clock)
{
	return clock == TIMER_MONOTONIC ? 0 : tk_core.offs[clock - TIMER_REALTIME];
}

s64 timer_adapter_resolution(void)
{
	return 1;
}

u64 timer_adapter_device_expiry(unsigned int cpu)
{
	return clock_hw_expiry(cpu);
}

struct task_struct *timer_adapter_curr(unsigned int cpu)
{
	return cpu_rq(cpu)->curr;
}

bool timer_adapter_tick_is_stopped(void)
{
	return tick_nohz_tick_stopped();
}

bool timer_adapter_needs_device(unsigned int cpu)
{
	return !world->low_resolution;
}

bool timer_adapter_needs_resched(void)
{
	return current->thread_flags & _TIF_NEED_RESCHED;
}

bool timer_adapter_has_task_work(void)
{
	return current->thread_flags & _TIF_NOTIFY_RESUME;
}

bool timer_adapter_avoids_long_back_off(void)
{
	return false;
}

const struct lock_rule timer_adapter_lock_order[] = {
	{ .name = "clocksource_mutex" },
	{ .name = "pi_lock", .irqs_off = "IRQS-OFF" },
	{ .name = "rq->__lock", .irqs_off = "IRQS-OFF" },
	{ .name = "cpu_base->lock", .irqs_off = "lock-irqs-off" },
	{ .name = "tk->lock", .irqs_off = "IRQS-OFF" },
	{ 0 },
};

const char timer_adapter_model[] =
	"the linked queue, the decisions and the coupled conversion are what the kernel "
	"compiles; the hrtimer core, the timekeeper, the entry code and the scheduler "
	"are a model";

const char *timer_adapter_refusal(const struct scenario *scenario)
{
	return NULL;
}

/* Without the rules, nothing sees a window or a callback from outside. */
bool timer_adapter_can_reach(const char *cover)
{
	return &timer_rules || (__builtin_strcmp(cover, "interrupts on in a window") != 0 &&
				__builtin_strcmp(cover, "a cancel during the callback") != 0);
}
