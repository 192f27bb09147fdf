// SPDX-License-Identifier: GPL-2.0-only
/* The users of a few timers: what they ask for, and what their callbacks do. */
#include <linux/container_of.h>
#include <linux/irq_work.h>
#include <linux/minmax.h>
#include <linux/tick.h>

#include "timer_model.h"

/* One for each pass of an interrupt. */
#define OVERRUNS_TO_HANG 3

/* That many of these outlast the longest back-off. */
#define STALL_NS (50 * NSEC_PER_MSEC)

enum deed {
	DEED_NONE,
	DEED_RESTART,
	DEED_START,
	DEED_CANCEL,
	DEED_WAKE,
	DEED_ADD_WORK,
	DEED_OVERRUN, /* restart, and take longer than the period */
	DEED_STALL, /* far longer */
};

struct user {
	u8 deed; /* of the next callbacks */
	u8 repeats; /* how many of them */
	u8 starts; /* in flight */
	u8 lone_cancels; /* a bit for each CPU whose cancel has not overlapped with a start */
	bool waits; /* for a callback, since a start or a restart */
	bool forwarding; /* it stands for the lock by which a user keeps starts out meanwhile */
};

struct handler {
	struct irq_work work;
	u8 start; /* op_start's argument, plus one */
};

struct hrtimer timers[MAX_TIMERS];
static struct user users[MAX_TIMERS];
static DEFINE_PER_CPU(struct handler, handlers);

static const struct {
	int steps;
	u64 slack;
	enum hrtimer_mode mode;
} requests[NR_REQUESTS] = {
	[OVERDUE] = { .steps = -1 },
	[IN_ONE] = { .steps = 1 },
	[IN_TWO] = { .steps = 2 },
	[IN_THREE] = { .steps = 3 },
	[WITH_SLACK] = { .steps = 1, .slack = 2 * STEP },
	[ENDLESS_SLACK] = { .steps = 1, .slack = KTIME_MAX },
	[PINNED] = { .steps = 1, .mode = HRTIMER_MODE_PINNED },
	[RELATIVE] = { .steps = 2, .mode = HRTIMER_MODE_REL },
};

#define START_NAMES(timer)                                                            \
	timer " overdue", timer " in 100 us", timer " in 200 us", timer " in 300 us", \
		timer " in 100 us, slack 200 us", timer " in 100 us, endless slack",  \
		timer " in 100 us, pinned", timer " in 200 us, relative"

static const char *start_name(unsigned int arg)
{
	static const char *const names[] = { START_NAMES("A"), START_NAMES("B"), START_NAMES("C") };

	_Static_assert(ARRAY_SIZE(names) == NR_STARTS, "a name for each start");
	return names[arg];
}

static const char *timer_name(unsigned int number)
{
	static const char *const names[MAX_TIMERS] = { "A", "B", "C" };

	return names[number % MAX_TIMERS];
}

static ktime_t clock_offset(const struct hrtimer *timer)
{
	static const unsigned int bases[] = {
		[CLOCK_MONOTONIC] = HRTIMER_BASE_MONOTONIC,
		[CLOCK_REALTIME] = HRTIMER_BASE_REALTIME,
		[CLOCK_BOOTTIME] = HRTIMER_BASE_BOOTTIME,
		[CLOCK_TAI] = HRTIMER_BASE_TAI,
	};
	const struct timer_kind *kind = &world->timers[timer - timers];

	/* No setting of the clock may change an interval. */
	if (kind->clock == CLOCK_REALTIME && (kind->mode & HRTIMER_MODE_REL))
		return 0;
	return timer_clock_offset(bases[kind->clock]);
}

static ktime_t clock_now(const struct hrtimer *timer)
{
	return (ktime_t)check_now + clock_offset(timer);
}

ktime_t timer_deadline(const struct hrtimer *timer)
{
	return max_t(ktime_t, timer->node.expires - clock_offset(timer), 0);
}

static void begin_start(unsigned int number)
{
	users[number].starts++;
	users[number].waits = true;
	users[number].lone_cancels = 0;
	timer_unordered_begin(&timers[number]);
}

static void end_start(unsigned int number)
{
	/* Pairs with ask() and cancel(): they know of the starts that have ended. */
	smp_mb();
	timer_unordered_end(&timers[number]);
	users[number].starts--;
}

/* With no race and no rounding, there is one right result. */
static bool is_exact(void)
{
	return check_is_serial() && !clock_rounds();
}

static void check_expiry(const struct hrtimer *timer, ktime_t soft, u64 slack)
{
	ktime_t hard = timer->node.expires;
	bool saturates = slack > (u64)(KTIME_MAX - soft);

	if (timer->_softexpires != soft ||
	    (saturates ? hard < KTIME_MAX - NSEC_PER_SEC : hard != soft + (ktime_t)slack))
		env_violation("AS-ASKED", "timer %s is set for %lld to %lld, not from %lld",
			      timer_name(timer - timers), timer->_softexpires, hard, soft);
}

static bool is_here(const struct hrtimer *timer)
{
	return timer->base->cpu_base == per_cpu_ptr(&hrtimer_bases, check_this_cpu());
}

static void check_start(const struct hrtimer *timer, enum request request)
{
	check_expiry(timer, clock_now(timer) + requests[request].steps * STEP,
		     requests[request].slack);
	if (request == PINNED && !is_here(timer) && cpu_online(check_this_cpu()))
		env_violation("AS-ASKED", "pinned timer %s is on another CPU",
			      timer_name(timer - timers));
}

static void start_timer(unsigned int number, enum request request)
{
	struct hrtimer *timer = &timers[number];
	enum hrtimer_mode mode = requests[request].mode | world->timers[number].mode;
	ktime_t from = mode & HRTIMER_MODE_REL ? 0 : clock_now(timer);

	if (users[number].forwarding)
		return;
	begin_start(number);
	hrtimer_start_range_ns(timer, from + requests[request].steps * STEP,
			       requests[request].slack, mode);
	end_start(number);
	if (is_exact())
		check_start(timer, request);
}

static enum op_chance start_enabled(unsigned int arg)
{
	unsigned int number = arg / NR_REQUESTS;

	return number < world->nr_timers && !users[number].forwarding &&
	       (world->requests & BIT(arg % NR_REQUESTS));
}

static void start(unsigned int arg)
{
	preempt_disable();
	start_timer(arg / NR_REQUESTS, arg % NR_REQUESTS);
	preempt_enable();
}

const struct check_op op_start = {
	.name = "start",
	.kind = OP_TASK,
	.nr_args = NR_STARTS,
	.enabled = start_enabled,
	.run = start,
	.arg_name = start_name,
};

static void run_handler(struct irq_work *work)
{
	struct handler *handler = container_of(work, struct handler, work);
	unsigned int arg = handler->start - 1;

	if (check_cpu_nesting(check_this_cpu()) > 1)
		check_reach("a nested interrupt");
	handler->start = 0;
	start(arg);
}

static enum op_chance raise_enabled(unsigned int arg)
{
	return start_enabled(arg) && !per_cpu(handlers, check_this_cpu()).start;
}

/* The interrupt can then arrive at any later point. */
static void raise_interrupt(unsigned int arg)
{
	struct handler *handler = per_cpu_ptr(&handlers, check_this_cpu());

	handler->start = arg + 1;
	local_irq_disable();
	irq_work_queue(&handler->work);
	local_irq_enable();
}

const struct check_op op_start_in_interrupt = {
	.name = "have an interrupt start",
	.kind = OP_TASK,
	.nr_args = NR_STARTS,
	.enabled = raise_enabled,
	.run = raise_interrupt,
	.arg_name = start_name,
};

static enum op_chance timer_enabled(unsigned int number)
{
	return number < world->nr_timers && cpu_online(check_this_cpu());
}

static void check_answer(unsigned int number, int answer, int expected)
{
	if (check_is_serial() && answer != expected)
		env_violation("active-is-truthful", "the answer about timer %s is %d, not %d",
			      timer_name(number), answer, expected);
}

/* What hrtimer_try_to_cancel() has to return. */
static int cancel_result(const struct hrtimer *timer)
{
	return timer_is_running(timer) ? -1 : timer->shadow.owed;
}

static void try_to_cancel(unsigned int number)
{
	int expected = cancel_result(&timers[number]), answer;

	smp_mb();
	answer = hrtimer_try_to_cancel(&timers[number]);
	check_answer(number, answer, expected);
	if (answer > 0)
		users[number].waits = false;
}

static void cancel(unsigned int number)
{
	struct user *user = &users[number];
	unsigned int self = BIT(check_this_cpu());
	int expected = cancel_result(&timers[number]);

	preempt_disable();
	smp_mb();
	if (!user->starts)
		user->lone_cancels |= self;
	if (expected < 0)
		check_reach("a cancel during the callback");

	timer_unordered_begin(&timers[number]);
	check_answer(number, hrtimer_cancel(&timers[number]), expected);
	user->waits = false;
	timer_unordered_end(&timers[number]);
	if ((user->lone_cancels & self) && !timer_is_at_rest(&timers[number]))
		env_violation("active-is-truthful", "timer %s is active after hrtimer_cancel()",
			      timer_name(number));
	user->lone_cancels &= ~self;
	preempt_enable();
}

/* The validators judge the answer. */
static void ask(unsigned int number)
{
	preempt_disable();
	smp_mb();
	hrtimer_active(&timers[number]);
	preempt_enable();
}

#define TIMER_OP(op_name, op_kind, op_enabled, op_run)                                          \
	{                                                                                       \
		.name = op_name, .kind = op_kind, .nr_args = MAX_TIMERS, .enabled = op_enabled, \
		.run = op_run, .arg_name = timer_name,                                          \
	}

const struct check_op op_cancel = TIMER_OP("cancel", OP_TASK, timer_enabled, cancel);
const struct check_op op_ask = TIMER_OP("hrtimer_active", OP_TASK, timer_enabled, ask);

/* A timer that somebody else has started, or is starting, keeps the expiry that it has. */
static void forward(struct hrtimer *timer, struct user *user)
{
	ktime_t soft = timer->_softexpires, hard = timer->node.expires, now = clock_now(timer);
	ktime_t periods = now < hard ? 0 : (now - hard) / STEP + 1;

	if (user->starts || timer->is_queued)
		return;
	user->forwarding = true;
	hrtimer_forward(timer, now, STEP);
	check_expiry(timer, soft + periods * STEP, hard - soft);
	user->forwarding = false;
}

static void preempt_current(void)
{
	set_thread_flag(TIF_NEED_RESCHED);
}

static void act_on_others(enum deed deed)
{
	unsigned int number;

	switch (deed) {
	case DEED_START:
		number = check_choose(world->nr_timers);
		start_timer(number, choose_bit(world->requests));
		break;
	case DEED_CANCEL:
		try_to_cancel(check_choose(world->nr_timers));
		break;
	case DEED_ADD_WORK:
		add_task_work();
		if (check_choose(2))
			preempt_current();
		break;
	default:
		preempt_current();
	}
}

static enum hrtimer_restart callback(struct hrtimer *timer)
{
	struct user *user = &users[timer - timers];
	enum deed deed = user->deed;

	user->waits = false;
	if (world->timers[timer - timers].mode & HRTIMER_MODE_SOFT) {
		check_reach("a softirq callback");
		lockdep_assert_irqs_enabled();
	} else {
		lockdep_assert_irqs_disabled();
	}
	if (deed == DEED_NONE)
		return HRTIMER_NORESTART;
	if (!--user->repeats)
		user->deed = DEED_NONE;

	if (deed != DEED_RESTART && deed < DEED_OVERRUN) {
		act_on_others(deed);
		return HRTIMER_NORESTART;
	}
	forward(timer, user);
	if (deed != DEED_RESTART)
		pass_time(deed == DEED_STALL ? STALL_NS : 2 * STEP);
	user->waits = true;
	return HRTIMER_RESTART;
}

static enum op_chance deed_enabled(unsigned int number)
{
	const struct hrtimer *timer = &timers[number];

	return number < world->nr_timers && device_has_fired() && timer->is_queued &&
	       is_here(timer) && timer->_softexpires <= clock_now(timer) &&
	       users[number].deed == DEED_NONE;
}

#define DEED_OP(op, op_name, op_deed, times)      \
	static void op##_run(unsigned int number) \
	{                                         \
		users[number].deed = op_deed;     \
		users[number].repeats = times;    \
		take_timer_interrupt(0);          \
	}                                         \
	const struct check_op op = TIMER_OP(op_name, OP_INTERRUPT, deed_enabled, op##_run)

DEED_OP(op_callback_restarts, "restarting callback", DEED_RESTART, 1);
DEED_OP(op_callback_starts, "starting callback", DEED_START, 1);
DEED_OP(op_callback_cancels, "cancelling callback", DEED_CANCEL, 1);
DEED_OP(op_callback_wakes, "waking callback", DEED_WAKE, 1);
DEED_OP(op_callback_adds_work, "work-adding callback", DEED_ADD_WORK, 1);
DEED_OP(op_callback_overruns, "slow callback", DEED_OVERRUN, 1 + check_choose(2));
DEED_OP(op_callback_hangs, "hanging callback", check_choose(2) ? DEED_STALL : DEED_OVERRUN,
	OVERRUNS_TO_HANG);

static ktime_t deadline_here(const struct hrtimer *timer, ktime_t deadline)
{
	return timer->is_queued && is_here(timer) ? deadline : KTIME_MAX;
}

/* The idle governor's question. Only with no race is there one right answer. */
static void ask_next_event(void)
{
	const struct hrtimer *hrtick = &this_rq()->hrtick_timer;
	ktime_t expected = deadline_here(hrtick, hrtick->node.expires);
	ktime_t answer = (ktime_t)hrtimer_next_event_without(&timers[0]);

	for (const struct hrtimer *timer = &timers[1]; timer < timers + world->nr_timers; timer++)
		expected = min(expected, deadline_here(timer, timer_deadline(timer)));
	if (check_is_serial() && answer != (world->low_resolution ? KTIME_MAX : expected))
		env_violation("NEXT-EVENT", "the next event is at %lld, not %lld", expected,
			      answer);
}

static void restart_tick(void)
{
	struct hrtimer *tick = &timers[0];
	/* A stopped tick may be set for the end of the idle time, long after the last one. */
	ktime_t last = check_choose(2) ? 0 : tick->_softexpires, now = clock_now(tick);

	begin_start(0);
	tick_nohz_restart(tick, last, now, STEP);
	end_start(0);
	if (is_exact())
		check_expiry(tick, last > now ? last : now + STEP - (now - last) % STEP, 0);
}

static enum op_chance nohz_enabled(unsigned int restart)
{
	return model_current() == IDLE_TASK && cpu_online(check_this_cpu()) &&
	       !users[0].forwarding && restart == tick_nohz_tick_stopped();
}

static void nohz(unsigned int restart)
{
	local_irq_disable();
	if (restart) {
		restart_tick();
	} else {
		ask_next_event();
		tick_nohz_set_stopped(true);
	}
	local_irq_enable();
}

static const char *nohz_name(unsigned int restart)
{
	return restart ? "restarts" : "stops";
}

const struct check_op op_nohz = {
	.name = "the tick",
	.kind = OP_TASK,
	.nr_args = 2,
	.enabled = nohz_enabled,
	.run = nohz,
	.arg_name = nohz_name,
};

void timers_check_at_rest(void)
{
	for (unsigned int number = 0; number < world->nr_timers; number++) {
		if (users[number].waits && !timers[number].shadow.owed)
			env_violation("fires-once", "timer %s will never run", timer_name(number));
	}
}

void timers_setup(void)
{
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		per_cpu(handlers, cpu).work = IRQ_WORK_INIT_HARD(run_handler);

	layer_enter_cpu(check_nr_cpus() - 1);
	for (unsigned int number = 0; number < world->nr_timers; number++) {
		const struct timer_kind *kind = &world->timers[number];
		struct hrtimer *timer = &timers[number];

		hrtimer_init(timer, kind->clock, kind->mode);
		timer->function = callback;
		users[number].waits = kind->due;
		if (kind->due)
			hrtimer_start(timer, clock_now(timer) + kind->due * STEP,
				      (kind->mode & HRTIMER_MODE_SOFT) | HRTIMER_MODE_ABS_PINNED);
	}
}
