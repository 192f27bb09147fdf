// SPDX-License-Identifier: GPL-2.0-only
/* A fair class that may pick any task with any slice, timer interrupts, and hotplug. */
#include <linux/tick.h>

#include <hrtick.h>

#include "timer_model.h"

/* Where rounding makes a device fire early, only the handler's own time ends the repeats. */
#define HANDLER_NS 50

/* What a schedule() does before its pick. */
enum errand {
	ERRAND_NONE,
	ERRAND_SLEEP,
	ERRAND_BALANCE
};

static u8 errands[NR_CPUS];

/* A bit for each task. Its runqueue's lock covers it. */
static unsigned int runnable;

static struct callback_head works[CHECK_MAX_TASKS];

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

static void set_runnable(struct rq *rq, unsigned int number, bool on)
{
	runnable = on ? runnable | BIT(number) : runnable & ~BIT(number);
	WRITE_ONCE(rq->nr_running, __builtin_popcount(runnable & tasks_of(rq->cpu)));
}

static void enqueue_task(struct rq *rq, unsigned int number)
{
	set_runnable(rq, number, true);
	if (rq->curr == rq->idle)
		resched_curr(rq);
	else
		hrtick_fair_enqueue(rq, choose_slice(), rq->nr_running);
}

static void dequeue_task(struct rq *rq, unsigned int number)
{
	set_runnable(rq, number, false);
	if (rq->curr != rq->idle)
		hrtick_fair_dequeue(rq, STEP, rq->nr_running);
}

/* As sched_balance_newidle(), it drops the lock, and may come back with a task. */
static void balance(struct rq *rq)
{
	unsigned int elsewhere;

	raw_spin_rq_unlock(rq);
	raw_spin_rq_lock(rq);
	elsewhere = tasks_of(rq->cpu) & ~runnable;
	if (elsewhere)
		enqueue_task(rq, choose_bit(elsewhere));
}

static struct task_struct *pick_next_task(struct rq *rq)
{
	enum errand errand = errands[rq->cpu];
	struct task_struct *next;

	errands[rq->cpu] = ERRAND_NONE;
	if (errand == ERRAND_SLEEP)
		dequeue_task(rq, model_current());
	else if (errand == ERRAND_BALANCE)
		balance(rq);
	if (!rq->nr_running)
		return rq->idle;

	tick_nohz_set_stopped(false);
	next = model_tasks[choose_bit(runnable & tasks_of(rq->cpu))].task;
	if (next == rq->curr) {
		check_reach("a repick");
		hrtick_fair_repick(rq, choose_slice(), rq->nr_running);
	} else {
		hrtick_fair_pick(rq, choose_slice(), rq->nr_running);
	}
	return next;
}

static void task_tick(struct rq *rq, struct task_struct *curr, int queued)
{
	lockdep_assert_rq_held(rq);
	if (queued)
		resched_curr(rq);
}

void cpus_setup(void)
{
	static const struct sched_class fair_class = { pick_next_task, task_tick };

	env_sched_class = &fair_class;
	hrtick_set_enabled(world->slices);
	for (unsigned int number = 0; number < check_nr_tasks(); number++) {
		struct rq *rq = cpu_rq(home_of(number));

		layer_enter_cpu(rq->cpu);
		model_spawn(current, rq->nr_running ? SPAWN_THREAD : SPAWN_PROCESS);
		if (!rq->nr_running) {
			set_runnable(rq, number, true);
			schedule();
		}
	}
}

void cpus_check_at_rest(void)
{
	for (unsigned int cpu = 0; world->slices && cpu < check_nr_cpus(); cpu++) {
		const struct rq *rq = cpu_rq(cpu);

		if (rq->nr_running > 1 && timer_is_at_rest(&rq->hrtick_timer))
			env_violation("slice-bounded", "a task waits on CPU %u, with no hrtick",
				      cpu);
	}
}

static bool can_change(unsigned int number)
{
	return number < check_nr_tasks() && cpu_online(check_this_cpu()) &&
	       cpu_online(home_of(number));
}

static bool is_waiting(unsigned int number)
{
	return (runnable & BIT(number)) &&
	       cpu_rq(home_of(number))->curr != model_tasks[number].task;
}

static enum op_chance wake_enabled(unsigned int number)
{
	return can_change(number) && !(runnable & BIT(number));
}

static void wake(unsigned int number)
{
	struct rq *rq = cpu_rq(home_of(number));

	raw_spin_rq_lock_irq(rq);
	if (!(runnable & BIT(number)))
		enqueue_task(rq, number);
	raw_spin_rq_unlock_irq(rq);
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
	struct rq *rq = cpu_rq(home_of(number));

	raw_spin_rq_lock_irq(rq);
	if (is_waiting(number))
		dequeue_task(rq, number);
	raw_spin_rq_unlock_irq(rq);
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
static bool current_rests(void)
{
	return check_task_activity(current) == TASK_RESTING;
}

static enum op_chance task_may_schedule(unsigned int arg)
{
	return model_current() != IDLE_TASK && current_rests();
}

static void yield(unsigned int arg)
{
	schedule();
}

static void go_to_sleep(unsigned int arg)
{
	errands[check_this_cpu()] = ERRAND_SLEEP;
	schedule();
}

static void schedule_and_balance(unsigned int arg)
{
	errands[check_this_cpu()] = ERRAND_BALANCE;
	schedule();
}

static enum op_chance reschedule_enabled(unsigned int arg)
{
	return (current->thread_flags & _TIF_NEED_RESCHED) && current_rests() ? OP_MUST : OP_NO;
}

static enum op_chance return_enabled(unsigned int arg)
{
	return (current->thread_flags & _TIF_NOTIFY_RESUME) && current_rests() ? OP_MUST : OP_NO;
}

static void return_to_user(unsigned int arg)
{
	syscall_exit_to_user_mode();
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

static void run_task_work(struct callback_head *work)
{
	check_reach("task work");
	work->func = NULL;
}

void add_task_work(void)
{
	unsigned int number = model_current();

	if (number == IDLE_TASK || works[number].func)
		return;
	works[number].func = run_task_work;
	task_work_add(current, &works[number]);
}

static enum irq_origin choose_origin(void)
{
	if (check_cpu_nesting(check_this_cpu()) > 1 || !current_rests())
		return IRQ_FROM_KERNEL;
	if (model_current() == IDLE_TASK || !world->every_way_out)
		return env_resting_origin();
	return choose_bit(BIT(IRQ_FROM_USER) | BIT(IRQ_FROM_KERNEL) | BIT(IRQ_FROM_GUEST));
}

bool device_has_fired(void)
{
	return clock_hw_expiry(check_this_cpu()) <= check_now;
}

void take_timer_interrupt(unsigned int arg)
{
	static const char *const ways_out[] = {
		[IRQ_FROM_USER] = "to user mode",
		[IRQ_FROM_KERNEL] = "to the kernel",
		[IRQ_FROM_IDLE] = "to the idle loop",
		[IRQ_FROM_GUEST] = "to a guest",
	};
	enum irq_origin from = choose_origin();

	check_reach(ways_out[from]);
	clock_hw_ack(check_this_cpu());
	env_interrupt(LOCAL_TIMER_VECTOR, from);
	if (clock_rounds() && device_has_fired())
		pass_time(HANDLER_NS);
}

static enum op_chance interrupt_enabled(unsigned int arg)
{
	return device_has_fired() ? OP_MUST : OP_NO;
}

const struct check_op op_timer_interrupt = {
	.name = "timer interrupt",
	.kind = OP_INTERRUPT,
	.enabled = interrupt_enabled,
	.run = take_timer_interrupt,
};

static enum op_chance tick_enabled(unsigned int arg)
{
	return world->low_resolution && cpu_online(check_this_cpu());
}

const struct check_op op_tick = {
	.name = "periodic tick",
	.kind = OP_INTERRUPT,
	.enabled = tick_enabled,
	.run = take_timer_interrupt,
};

static enum op_chance hotplug_enabled(unsigned int up)
{
	unsigned int cpu = check_this_cpu();

	if (!cpu_online(cpu))
		return up;
	return !up && idle_rq(cpu_rq(cpu)) && cpumask_weight(cpu_online_mask) > 1;
}

/* The CPU is not prepared again on its way up, as when an unplug is rolled back. */
static void hotplug(unsigned int up)
{
	if (up)
		env_cpu_online();
	else
		env_cpu_offline();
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
