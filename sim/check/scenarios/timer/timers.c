// SPDX-License-Identifier: GPL-2.0-only
/* The users of a few timers: what they ask for, and what their callbacks do. */
#include "timer_model.h"

/* Three of these outlast the longest back-off. */
#define STALL_NS (50 * NSEC_PER_MSEC)

/* So many overruns in one interrupt stand for no end. */
#define ENDLESS 32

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
	u8 cancels; /* in flight */
	u8 askers; /* a bit for each CPU whose hrtimer_active() has to say yes */
	bool waits; /* for a callback, since a start or a restart */
	bool cancelled; /* and no start has overlapped with that, or come since */
	bool running;
	bool forwarding; /* it stands for the lock by which a user keeps starts out meanwhile */
};

static struct user users[MAX_TIMERS];

/* For each CPU's raised interrupt: op_start's argument, plus one. */
static u8 raised_starts[NR_CPUS];

static const struct {
	int steps;
	u64 slack;
} requests[NR_REQUESTS] = {
	[OVERDUE] = { .steps = -1 },
	[IN_ONE] = { .steps = 1 },
	[IN_TWO] = { .steps = 2 },
	[IN_THREE] = { .steps = 3 },
	[WITH_SLACK] = { .steps = 1, .slack = 2 * STEP },
	[ENDLESS_SLACK] = { .steps = 1, .slack = KTIME_MAX },
	[PINNED] = { .steps = 1 },
	[RELATIVE] = { .steps = 2 },
};

#define START_NAMES(timer)                                                            \
	timer " overdue", timer " in 100 us", timer " in 200 us", timer " in 300 us", \
		timer " in 100 us, slack 200 us", timer " in 100 us, endless slack",  \
		timer " in 100 us, pinned", timer " in 200 us, relative"

static const char *start_name(unsigned int arg)
{
	static const char *const names[] = {
		START_NAMES("A"), START_NAMES("B"), START_NAMES("C"), START_NAMES("D"),
		START_NAMES("E"), START_NAMES("F"), START_NAMES("G"), START_NAMES("H"),
	};

	_Static_assert(ARRAY_SIZE(names) == NR_STARTS, "a name for each start");
	return names[arg];
}

const char *timer_name(unsigned int number)
{
	static const char *const names[] = { "A", "B", "C", "D", "E", "F", "G", "H", "hrtick" };

	return names[min_t(unsigned int, number, MAX_TIMERS)];
}

static ktime_t clock_offset(unsigned int number)
{
	const struct timer_kind *kind;

	if (number >= MAX_TIMERS)
		return 0;
	kind = &world->timers[number];
	return offset_of_clock(kind->clock, kind->relative);
}

ktime_t clock_now(unsigned int number)
{
	return (ktime_t)check_now + clock_offset(number);
}

bool timer_is_queued(unsigned int number)
{
	return (number < world->nr_timers || number >= MAX_TIMERS) &&
	       timer_adapter_view(number).queued;
}

ktime_t timer_deadline(unsigned int number)
{
	return max_t(ktime_t, timer_adapter_view(number).hard - clock_offset(number), 0);
}

ktime_t first_deadline(unsigned int cpu, unsigned int from)
{
	ktime_t first = KTIME_MAX;

	for_each_queued_timer(number)
	{
		if (number >= from && timer_adapter_view(number).cpu == cpu)
			first = min(first, timer_deadline(number));
	}
	return first;
}

static void begin_start(unsigned int number)
{
	users[number].starts++;
	users[number].waits = true;
	users[number].cancelled = false;
	users[number].lone_cancels = 0;
	/* A start that refuses the timer also cancels it. */
	if (world->timers[number].from_user)
		users[number].askers = 0;
	timer_rule(enter, number, false);
}

static void end_start(unsigned int number)
{
	/* Pairs with ask() and cancel(): they know of the starts that have ended. */
	smp_mb();
	timer_rule(leave, number);
	users[number].starts--;
}

/* With no race and no rounding, there is one right result. */
static bool is_exact(void)
{
	return check_is_serial() && !timer_adapter_clock_rounds();
}

static void check_expiry(unsigned int number, ktime_t soft, u64 slack)
{
	struct timer_view view = timer_adapter_view(number);
	bool saturates = slack > (u64)(KTIME_MAX - soft);

	if (view.soft != soft ||
	    (saturates ? view.hard < KTIME_MAX - NSEC_PER_SEC : view.hard != soft + (ktime_t)slack))
		env_violation("AS-ASKED", "timer %s is set for %lld to %lld, not from %lld",
			      timer_name(number), view.soft, view.hard, soft);
}

static bool is_here(unsigned int number)
{
	return timer_adapter_view(number).cpu == check_this_cpu();
}

static ktime_t distance(unsigned int number, enum request request)
{
	if (request == OVERDUE && world->timers[number].from_epoch)
		return STEP - clock_now(number);
	return requests[request].steps * STEP;
}

static void check_start(unsigned int number, enum request request)
{
	check_expiry(number, clock_now(number) + distance(number, request),
		     requests[request].slack);
	if (request == PINNED && !is_here(number) && model_cpu_is_online())
		env_violation("AS-ASKED", "pinned timer %s is on another CPU", timer_name(number));
}

static void check_not_early(unsigned int number, ktime_t soft)
{
	if (soft > clock_now(number) && !timer_adapter_clock_rounds())
		env_violation("never-early", "timer %s for %lld expires at %lld",
			      timer_name(number), soft, clock_now(number));
}

static void start_timer(unsigned int number, enum request request)
{
	struct timer_start start = {
		.expiry = distance(number, request),
		.slack = requests[request].slack,
		.relative = request == RELATIVE || world->timers[number].relative,
		.pinned = request == PINNED,
	};
	u8 watch = clock_watch();

	if (users[number].forwarding)
		return;
	if (!start.relative)
		start.expiry += clock_now(number);
	begin_start(number);
	if (!timer_adapter_start(number, start)) {
		users[number].waits = false;
		if (!start.relative && !clock_went_back_since(watch))
			check_not_early(number, start.expiry);
		else if (check_is_serial())
			check_not_early(number, clock_now(number) + start.expiry);
	}
	end_start(number);
	if (is_exact())
		check_start(number, request);
}

static unsigned int nr_actors(void)
{
	return world->nr_timers - world->nr_bystanders;
}

static enum op_chance start_enabled(unsigned int arg)
{
	unsigned int number = arg / NR_REQUESTS;

	return number < nr_actors() && !users[number].forwarding &&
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

void timer_raised_interrupt(void)
{
	unsigned int cpu = check_this_cpu(), arg = raised_starts[cpu] - 1;

	raised_starts[cpu] = 0;
	start(arg);
}

/* On a CPU that does nothing else, op_start does the same. */
static enum op_chance nested_start_enabled(unsigned int arg)
{
	unsigned int cpu = check_this_cpu();

	return (check_cpu_nesting(cpu) || !current_rests()) && start_enabled(arg) &&
	       !raised_starts[cpu];
}

static void start_in_interrupt(unsigned int arg)
{
	if (check_cpu_nesting(check_this_cpu()) > 1)
		check_reach("a nested interrupt");
	raised_starts[check_this_cpu()] = arg + 1;
	local_irq_disable();
	timer_adapter_raise_interrupt();
	check_irq_acknowledge(ADAPTER_IRQ_WORK);
	local_irq_enable();
	adapter_interrupt(ADAPTER_IRQ_WORK, true);
}

const struct check_op op_start_in_interrupt = {
	.name = "an interrupt starts",
	.kind = OP_INTERRUPT,
	.nr_args = NR_STARTS,
	.enabled = nested_start_enabled,
	.run = start_in_interrupt,
	.arg_name = start_name,
};

static enum op_chance timer_enabled(unsigned int number)
{
	return number < nr_actors() && model_cpu_is_online();
}

static void check_answer(unsigned int number, int answer, int expected)
{
	if (check_is_serial() && answer != expected)
		env_violation("active-is-truthful", "the answer about timer %s is %d, not %d",
			      timer_name(number), answer, expected);
}

/* Returns what hrtimer_try_to_cancel() has to, if nothing races with it. */
static int begin_cancel(struct user *user)
{
	user->cancels++;
	user->askers = 0;
	return user->running ? -1 : user->waits;
}

static void try_to_cancel(unsigned int number)
{
	int expected = begin_cancel(&users[number]), answer;

	smp_mb();
	answer = timer_adapter_try_to_cancel(number);
	check_answer(number, answer, expected);
	if (answer > 0)
		users[number].waits = false;
	users[number].cancels--;
}

static void cancel(unsigned int number)
{
	struct user *user = &users[number];
	unsigned int self = BIT(check_this_cpu());
	int expected;

	preempt_disable();
	/* A start that ends after this barrier may be missed. */
	if (!user->starts)
		user->lone_cancels |= self;
	expected = begin_cancel(user);
	smp_mb();
	if (user->running)
		check_reach("a cancel during the callback");

	timer_rule(enter, number, true);
	check_answer(number, timer_adapter_cancel(number), expected);
	user->waits = false;
	user->cancels--;
	timer_rule(leave, number);
	if (user->lone_cancels & self) {
		if (user->running || timer_is_queued(number))
			env_violation("active-is-truthful",
				      "timer %s is active after hrtimer_cancel()",
				      timer_name(number));
		user->cancelled = !check_is_serial();
	}
	user->lone_cancels &= ~self;
	preempt_enable();
}

/* Nothing in flight can hide the timer, or take it away. */
static bool is_undisturbed(const struct user *user)
{
	return !user->starts && !user->cancels;
}

static void ask(unsigned int number)
{
	struct user *user = &users[number];
	unsigned int self = BIT(check_this_cpu());

	preempt_disable();
	if (is_undisturbed(user) && (user->waits || user->running))
		user->askers |= self;
	smp_mb();
	if (!timer_adapter_active(number) && (user->askers & self))
		env_violation("active-is-truthful",
			      "timer %s stayed queued or running, and is called inactive",
			      timer_name(number));
	user->askers &= ~self;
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
static void forward(unsigned int number, ktime_t now, ktime_t asked)
{
	struct timer_view view = timer_adapter_view(number);
	ktime_t period = max(asked ?: 1, timer_adapter_resolution());
	ktime_t periods = now < view.hard ? 0 : (now - view.hard) / period + 1;
	struct user *user = &users[number];
	u64 answer;

	if (user->starts || view.queued)
		return;
	user->forwarding = true;
	answer = timer_adapter_forward(number, now, asked);
	check_expiry(number, view.soft + periods * period, view.hard - view.soft);
	if (answer != (u64)periods)
		env_violation("AS-ASKED", "timer %s moves on by %lld periods, and reports %llu",
			      timer_name(number), periods, answer);
	user->forwarding = false;
}

static enum op_chance forward_enabled(unsigned int number)
{
	return timer_enabled(number) && !timer_is_queued(number) && !users[number].running;
}

/* A period of zero stands for the resolution. */
static void forward_unqueued(unsigned int number)
{
	static const ktime_t delays[] = {
		-1, 0, 1, STEP - 1, STEP, STEP + 1, 2 * STEP - 1, 3 * STEP, STEP << 33,
	};
	ktime_t now = timer_adapter_view(number).hard + delays[check_choose(ARRAY_SIZE(delays))];

	forward(number, now, check_choose(2) ? 0 : STEP);
}

const struct check_op op_forward = TIMER_OP("forward", OP_TASK, forward_enabled, forward_unqueued);

static void act_on_others(enum deed deed)
{
	unsigned int number;

	switch (deed) {
	case DEED_START:
		number = check_choose(nr_actors());
		start_timer(number, choose_bit(world->requests));
		break;
	case DEED_CANCEL:
		try_to_cancel(check_choose(nr_actors()));
		break;
	case DEED_ADD_WORK:
		if (model_current() != IDLE_TASK)
			timer_adapter_add_task_work();
		if (check_choose(2))
			timer_adapter_preempt_current();
		break;
	default:
		timer_adapter_preempt_current();
	}
}

/* Returns true to be restarted. */
static bool do_deed(unsigned int number)
{
	struct user *user = &users[number];
	enum deed deed = user->deed;

	if (deed == DEED_NONE)
		return false;
	if (!--user->repeats)
		user->deed = DEED_NONE;

	if (deed != DEED_RESTART && deed < DEED_OVERRUN) {
		act_on_others(deed);
		return false;
	}
	forward(number, clock_now(number), STEP);
	if (deed != DEED_RESTART)
		pass_time(deed == DEED_STALL ? STALL_NS : 2 * STEP);
	user->waits = true;
	return true;
}

static void check_callback(unsigned int number)
{
	const struct user *user = &users[number];

	if (user->running)
		env_violation("fires-once", "timer %s runs twice at once", timer_name(number));
	if (user->cancelled || (has_no_races() && !user->waits))
		env_violation("fires-once", "timer %s runs, and is cancelled or has run already",
			      timer_name(number));
	/* A start may have changed the expiry since the timer left its queue. */
	if (!user->starts && !timer_is_queued(number) &&
	    !clock_went_back(world->timers[number].clock))
		check_not_early(number, timer_adapter_view(number).soft);
	if (world->timers[number].soft) {
		check_reach("a softirq callback");
		lockdep_assert_irqs_enabled();
	} else {
		lockdep_assert_irqs_disabled();
	}
}

bool timer_callback(unsigned int number)
{
	struct user *user = &users[number];
	bool restarts;

	check_reach("expiries");
	check_callback(number);
	user->waits = false;
	user->running = true;
	timer_adapter_in_callback();
	restarts = do_deed(number);
	user->running = false;
	if (!user->waits || !is_undisturbed(user))
		user->askers = 0;
	return restarts;
}

/* Until this CPU's device fires. */
static u64 wait_for_interrupt(void)
{
	u64 fires = timer_adapter_device_expiry(check_this_cpu());

	return fires > check_now ? fires - check_now : 0;
}

static enum op_chance deed_enabled(unsigned int number)
{
	u64 wait = wait_for_interrupt();

	if (number >= nr_actors() || wait > (world->callbacks_wait ? NSEC_PER_SEC : 0))
		return OP_NO;
	return timer_is_queued(number) && is_here(number) && users[number].deed == DEED_NONE &&
	       timer_adapter_view(number).soft <= clock_now(number) + (ktime_t)wait;
}

static void interrupt_with(unsigned int number, enum deed deed, unsigned int repeats)
{
	struct user *user = &users[number];

	if (!device_has_fired())
		pass_time(wait_for_interrupt());
	user->deed = deed;
	user->repeats = repeats;
	take_timer_interrupt(0);
	if (repeats == ENDLESS && !user->repeats)
		env_violation("PROGRESS", "an interrupt runs timer %s %u times without giving up",
			      timer_name(number), ENDLESS);
	/* A hang ends with the interrupt that has given up on it. */
	if (deed >= DEED_OVERRUN && user->repeats < repeats && !world->timers[number].soft) {
		user->deed = DEED_NONE;
		user->repeats = 0;
	}
}

#define DEED_OP(op, op_name, op_deed, times)         \
	static void op##_run(unsigned int number)    \
	{                                            \
		enum deed deed = op_deed;            \
                                                     \
		interrupt_with(number, deed, times); \
	}                                            \
	const struct check_op op = TIMER_OP(op_name, OP_INTERRUPT, deed_enabled, op##_run)

DEED_OP(op_callback_restarts, "restarting callback", DEED_RESTART, 1);
DEED_OP(op_callback_starts, "starting callback", DEED_START, 1);
DEED_OP(op_callback_cancels, "cancelling callback", DEED_CANCEL, 1);
DEED_OP(op_callback_wakes, "waking callback", DEED_WAKE, 1);
DEED_OP(op_callback_adds_work, "work-adding callback", DEED_ADD_WORK, 1);
DEED_OP(op_callback_overruns, "slow callback", DEED_OVERRUN, 1 + check_choose(2));
DEED_OP(op_callback_hangs, "hanging callback", check_choose(2) ? DEED_STALL : DEED_OVERRUN,
	timer_adapter_overruns_to_hang);
DEED_OP(op_callback_never_keeps_up, "callback that never keeps up", DEED_OVERRUN, ENDLESS);

/* The idle governor's question. Only with no race is there one right answer. */
static void ask_next_event(void)
{
	ktime_t expected = first_deadline(check_this_cpu(), 1);
	ktime_t answer = timer_adapter_next_event_without_tick();

	/* Until a delayed clock change has been worked off, the CPU goes by the old offsets. */
	if (adapter_work_is_pending())
		return;
	if (check_is_serial() && answer != (world->low_resolution ? KTIME_MAX : expected))
		env_violation("NEXT-EVENT", "the next event is at %lld, not %lld", expected,
			      answer);
}

static bool a_is_the_tick(void)
{
	const struct timer_kind *kind = &world->timers[0];

	return nr_actors() && kind->clock == TIMER_MONOTONIC && !kind->soft && !world->tickless;
}

static void restart_tick(void)
{
	/* A stopped tick may be set for the end of the idle time, long after the last one. */
	ktime_t last = check_choose(2) ? 0 : timer_adapter_view(0).soft, now = clock_now(0);

	if (!a_is_the_tick()) {
		timer_adapter_set_tick_stopped(false);
		return;
	}
	begin_start(0);
	timer_adapter_restart_tick(last, now, STEP);
	end_start(0);
	if (is_exact())
		check_expiry(0, last > now ? last : now + STEP - (now - last) % STEP, 0);
}

static enum op_chance nohz_enabled(unsigned int restart)
{
	return model_current() == IDLE_TASK && model_cpu_is_online() && !users[0].forwarding &&
	       restart == timer_adapter_tick_is_stopped();
}

static void nohz(unsigned int restart)
{
	local_irq_disable();
	if (restart) {
		restart_tick();
	} else {
		ask_next_event();
		timer_adapter_set_tick_stopped(true);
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
		if (users[number].waits && !timer_is_queued(number))
			env_violation("fires-once", "timer %s will never run", timer_name(number));
		if (has_no_races() && !users[number].waits && timer_is_queued(number))
			env_violation("fires-once", "timer %s is queued, and nobody waits for it",
				      timer_name(number));
	}
}

void timers_setup(void)
{
	for (unsigned int number = 0; number < world->nr_timers; number++) {
		unsigned int due = world->timers[number].due;
		struct timer_start start = { clock_now(number) + due * STEP, .pinned = true };

		layer_enter_cpu(world->timers[number].on_first_cpu ? 0 : check_nr_cpus() - 1);
		timer_adapter_setup(number);
		users[number].waits = due;
		if (world->timers[number].periodic) {
			users[number].deed = DEED_RESTART;
			users[number].repeats = 1;
		}
		if (due)
			timer_adapter_start(number, start);
	}
}
