// SPDX-License-Identifier: GPL-2.0-only
/* A fair class that may pick any task with any slice, and hotplug. */
#include "timer_model.h"

/* How far an hrtick may be from the end of its slice, whatever it filters or clamps. */
#define SLICE_TOLERANCE_NS (STEP / 2)

/* What a schedule() does before its pick. */
enum errand {
	ERRAND_NONE,
	ERRAND_SLEEP,
	ERRAND_BALANCE
};

static u8 errands[NR_CPUS];

/* A bit for each task. Its runqueue's lock covers it. */
static unsigned int runnable;

/* In a serial scenario, of a task that was picked beside a competitor. Else zero. */
static ktime_t slice_ends[NR_CPUS];

static unsigned int home_of(unsigned int number)
{
	return check_nr_cpus() - 1 - number / 2 % check_nr_cpus();
}

static unsigned int tasks_of(unsigned int cpu)
{
	unsigned int mask = 0;

	for (unsigned int number = 0; number < check_nr_tasks(); number++)
		mask |= (home_of(number) == cpu) << number;
	return mask;
}

static s64 choose_slice(void)
{
	static const s64 lengths[NR_SLICES] = {
		[SLICE_SHORT] = STEP,
		[SLICE_ALMOST_SHORT] = STEP + 5 * NSEC_PER_USEC,
		[SLICE_LONG] = 2 * STEP,
		[SLICE_OVERDRAWN] = -1,
	};

	return world->slices ? lengths[choose_bit(world->slices)] : STEP;
}

static unsigned int nr_queued(unsigned int cpu)
{
	return __builtin_popcount(runnable & tasks_of(cpu));
}

static bool runs_idle(unsigned int cpu)
{
	return timer_adapter_curr(cpu) == adapter_idle_task(cpu);
}

static void set_runnable(unsigned int cpu, unsigned int number, bool on)
{
	runnable = on ? runnable | BIT(number) : runnable & ~BIT(number);
	timer_adapter_set_nr_queued(cpu, nr_queued(cpu));
}

static void enqueue_task(unsigned int cpu, unsigned int number)
{
	set_runnable(cpu, number, true);
	if (runs_idle(cpu))
		timer_adapter_resched(cpu);
	else
		timer_adapter_slice(cpu, SLICE_ENQUEUE, choose_slice());
}

static void dequeue_task(unsigned int cpu, unsigned int number)
{
	slice_ends[cpu] = 0;
	set_runnable(cpu, number, false);
	if (!runs_idle(cpu))
		timer_adapter_slice(cpu, SLICE_DEQUEUE, STEP);
}

/* As sched_balance_newidle(), it drops the lock, and may come back with a task. */
static void balance(unsigned int cpu)
{
	unsigned int elsewhere;

	timer_adapter_unlock_rq(cpu);
	timer_adapter_lock_rq(cpu);
	elsewhere = tasks_of(cpu) & ~runnable;
	if (elsewhere)
		enqueue_task(cpu, choose_bit(elsewhere));
}

struct task_struct *timer_pick_next_task(void)
{
	unsigned int cpu = check_this_cpu();
	enum errand errand = errands[cpu];
	struct task_struct *next;
	bool repick;
	s64 left;

	errands[cpu] = ERRAND_NONE;
	slice_ends[cpu] = 0;
	if (errand == ERRAND_SLEEP)
		dequeue_task(cpu, model_current());
	else if (errand == ERRAND_BALANCE)
		balance(cpu);
	if (!nr_queued(cpu))
		return adapter_idle_task(cpu);

	timer_adapter_set_tick_stopped(false);
	next = model_tasks[choose_bit(runnable & tasks_of(cpu))].task;
	repick = next == timer_adapter_curr(cpu);
	if (repick)
		check_reach("a repick");
	left = choose_slice();
	if (check_is_serial() && world->slices && nr_queued(cpu) > 1)
		slice_ends[cpu] = (ktime_t)check_now + max_t(s64, left, 0);
	timer_adapter_slice(cpu, repick ? SLICE_REPICK : SLICE_PICK, left);
	return next;
}

void timer_slice_ended(void)
{
	check_reach("hrtick_expiries");
	slice_ends[check_this_cpu()] = 0;
	timer_adapter_resched(check_this_cpu());
}

void cpus_setup(void)
{
	for (unsigned int number = 0; number < check_nr_tasks(); number++) {
		unsigned int cpu = home_of(number);

		layer_enter_cpu(cpu);
		model_spawn(layer_current(), nr_queued(cpu) ? SPAWN_THREAD : SPAWN_PROCESS);
		if (!nr_queued(cpu)) {
			set_runnable(cpu, number, true);
			timer_adapter_schedule();
		}
	}
}

void cpus_check_at_rest(void)
{
	for (unsigned int cpu = 0; world->slices && cpu < check_nr_cpus(); cpu++) {
		struct timer_view hrtick = timer_adapter_view(HRTICK_OF(cpu));
		ktime_t end = slice_ends[cpu];

		if (nr_queued(cpu) > 1 && (!hrtick.queued || hrtick.cpu != cpu))
			env_violation("slice-bounded", "a task waits on CPU %u, with no hrtick",
				      cpu);
		if (end && (hrtick.hard > end + SLICE_TOLERANCE_NS ||
			    hrtick.hard < end - SLICE_TOLERANCE_NS))
			env_violation("slice-bounded", "a slice on CPU %u ends at %lld, not %lld",
				      cpu, hrtick.hard, end);
	}
}

enum op_chance online_enabled(unsigned int arg)
{
	return model_cpu_is_online();
}

static bool can_change(unsigned int number)
{
	return number < check_nr_tasks() && model_cpu_is_online() && is_online(home_of(number));
}

static bool is_waiting(unsigned int number)
{
	return (runnable & BIT(number)) &&
	       timer_adapter_curr(home_of(number)) != model_tasks[number].task;
}

static enum op_chance wake_enabled(unsigned int number)
{
	return can_change(number) && !(runnable & BIT(number));
}

static void wake(unsigned int number)
{
	unsigned int cpu = home_of(number);

	local_irq_disable();
	timer_adapter_lock_rq(cpu);
	if (!(runnable & BIT(number)))
		enqueue_task(cpu, number);
	timer_adapter_unlock_rq(cpu);
	local_irq_enable();
}

const struct check_op op_wake = {
	.name = "wake",
	.kind = OP_TASK,
	.nr_args = CHECK_MAX_TASKS,
	.enabled = wake_enabled,
	.run = wake,
	.arg_name = model_task_name,
};

static enum op_chance dequeue_enabled(unsigned int number)
{
	return can_change(number) && is_waiting(number);
}

static void dequeue(unsigned int number)
{
	unsigned int cpu = home_of(number);

	local_irq_disable();
	timer_adapter_lock_rq(cpu);
	if (is_waiting(number))
		dequeue_task(cpu, number);
	timer_adapter_unlock_rq(cpu);
	local_irq_enable();
}

const struct check_op op_dequeue = {
	.name = "dequeue",
	.kind = OP_TASK,
	.nr_args = CHECK_MAX_TASKS,
	.enabled = dequeue_enabled,
	.run = dequeue,
	.arg_name = model_task_name,
};

/* No task leaves its CPU in the middle of an operation: the timers' run with preemption off. */
bool current_rests(void)
{
	return check_task_activity(layer_current()) == TASK_RESTING;
}

static enum op_chance task_may_schedule(unsigned int arg)
{
	return model_current() != IDLE_TASK && current_rests();
}

static void yield(unsigned int arg)
{
	timer_adapter_schedule();
}

static void go_to_sleep(unsigned int arg)
{
	errands[check_this_cpu()] = ERRAND_SLEEP;
	timer_adapter_schedule();
}

static void schedule_and_balance(unsigned int arg)
{
	errands[check_this_cpu()] = ERRAND_BALANCE;
	timer_adapter_schedule();
}

static enum op_chance reschedule_enabled(unsigned int arg)
{
	return timer_adapter_needs_resched() && current_rests() ? OP_MUST : OP_NO;
}

static enum op_chance return_enabled(unsigned int arg)
{
	return timer_adapter_has_task_work() && current_rests() ? OP_MUST : OP_NO;
}

static void return_to_user(unsigned int arg)
{
	timer_adapter_return_to_user();
}

#define SCHEDULE_OP(op_name, op_enabled, op_run)                                          \
	{                                                                                 \
		.name = op_name, .kind = OP_PREEMPT, .enabled = op_enabled, .run = op_run \
	}

const struct check_op op_yield = SCHEDULE_OP("yield", task_may_schedule, yield);
const struct check_op op_sleep = SCHEDULE_OP("sleep", task_may_schedule, go_to_sleep);
const struct check_op op_balance = SCHEDULE_OP("balance", task_may_schedule, schedule_and_balance);
const struct check_op op_reschedule = SCHEDULE_OP("reschedule", reschedule_enabled, yield);
const struct check_op op_return_to_user = SCHEDULE_OP("return to user mode", return_enabled,
						      return_to_user);

/* Stopping the machine takes a switch on each CPU, before which it answers its calls. */
static bool calls_are_answered(void)
{
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		if (check_irq_raised(cpu, ADAPTER_CALL_FUNCTION))
			return false;
	}
	return true;
}

static enum op_chance hotplug_enabled(unsigned int up)
{
	unsigned int cpu = check_this_cpu();

	if (!check_is_serial())
		return OP_NO;
	if (!is_online(cpu))
		return up;
	return !up && runs_idle(cpu) && !nr_queued(cpu) && adapter_online_cpus() != BIT(cpu) &&
	       calls_are_answered();
}

/* The CPU is not prepared again on its way up, as when an unplug is rolled back. */
static void hotplug(unsigned int up)
{
	forget_back_off();
	if (up)
		adapter_cpu_online();
	else
		adapter_cpu_offline();
}

static const char *hotplug_name(unsigned int up)
{
	return up ? "up" : "down";
}

const struct check_op op_hotplug = {
	.name = "hotplug",
	.kind = OP_TASK,
	.nr_args = 2,
	.enabled = hotplug_enabled,
	.run = hotplug,
	.arg_name = hotplug_name,
};
