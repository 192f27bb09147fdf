// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where one step ends and the next begins.
 *
 * Taking a lock, or turning interrupts or preemption off, only keeps others out,
 * so it can always be thought of as happening later. Undoing one of them can be
 * thought of as happening earlier. So a step is any number of the first kind,
 * one access that others can see, and any number of the second kind, with the
 * guarded accesses anywhere among them (Lipton's reduction). Unlocking a mutex
 * cannot be thought of as earlier, since a task that finds it held goes to sleep.
 * A trylock sees whether a lock is held. So once a lock has been tried, taking it
 * and unlocking it are both accesses that others can see.
 */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "explorer.h"

#define MAX_POINTS_PER_STEP 100000

static void stop(struct frame *frame) __attribute__((noreturn));
static void stop(struct frame *frame)
{
	unsigned int bytes = stack_top(machine.context) - (char *)frame;

	stack_note_depth(bytes);
	machine.contexts[machine.context].stack_bytes = bytes;
	check_leave();
}

static bool on_checked_stack(void)
{
	return machine.context != HOST_CONTEXT;
}

static void count_point(void)
{
	if (++machine.points > MAX_POINTS_PER_STEP)
		machine_fail("PROGRESS", "a loop neither ends nor waits for another CPU");
}

/* A place where the step could end. The first is where the last one did. */
static void point(struct frame *frame, bool wants_stop)
{
	if (!on_checked_stack())
		return;
	if (machine.mode == STEP_REPLAY)
		wants_stop = machine.points == machine.step->length;
	else if (machine_is_serial())
		wants_stop = frame_call(frame) == CALL_RELAX || lock_blocks(frame);
	else if (!machine.reduce)
		wants_stop = true;

	if (machine.points && wants_stop)
		stop(frame);
	count_point();
}

static void keep_others_out(struct frame *frame)
{
	point(frame, machine.committed);
}

static void let_others_in(void)
{
	heap_publish_all();
	machine.committed = true;
}

static void act_visibly(struct frame *frame)
{
	point(frame, machine.committed);
	machine.committed = true;
}

/* Under weak memory it acts on other CPUs, even if none of them looks at its location. */
static bool is_full_barrier(const struct frame *frame)
{
	return machine.weak && frame_order(frame) == __ATOMIC_SEQ_CST;
}

static bool wants_stop_before(const struct frame *frame, bool visible)
{
	if (visible)
		return machine.committed || call_is_plain(frame_call(frame));
	return machine.committed && (is_full_barrier(frame) || heap_may_be_freed(frame->a));
}

/* A pointer that is stored there, as in an empty list's head, tells nobody anything yet. */
static bool is_in_unpublished_object(uintptr_t address)
{
	unsigned int object = shadow_of(address)->object;

	return object && heap_is_unpublished(object - 1);
}

static u64 memory_access(struct frame *frame)
{
	unsigned int call = frame_call(frame);
	bool visible;

	if (!access_is_tracked(frame))
		return call_is_plain(call) ? 0 : access_perform(frame, false);

	/* Most calls of a serial search end here. */
	if (call == CALL_PLAIN_READ && machine_is_serial() && machine.mode != STEP_REPLAY) {
		if (on_checked_stack())
			count_point();
		return 0;
	}

	if (machine_is_serial())
		visible = false;
	else if (machine.mode == STEP_REPLAY)
		visible = machine.step->visible_at == machine.points + 1;
	else
		visible = guards_access_is_visible(frame->a, frame_size(frame), call_writes(call));
	if (!on_checked_stack())
		return access_perform(frame, false);

	point(frame, wants_stop_before(frame, visible));
	if (is_full_barrier(frame))
		machine.committed = true;
	if (visible) {
		machine.committed = true;
		machine.step->visible_at = machine.points;
		access_check_race(frame);
	}
	if (visible && call_writes(call))
		heap_publish_all();
	else if (call_writes(call) && !is_in_unpublished_object(frame->a))
		heap_publish(frame->b);
	return access_perform(frame, visible);
}

static void take_lock(struct frame *frame)
{
	if (on_checked_stack()) {
		bool ordered = lock_is_ordered(frame);

		point(frame, machine.committed || !ordered || lock_blocks(frame));
		if (lock_blocks(frame))
			machine_give_up(ESCAPE_MISMATCH, "the step takes a lock that is held");
		machine.committed |= lock_is_tried(frame);
	}
	lock_acquire(frame);
}

static bool try_lock(struct frame *frame)
{
	lock_note_try(frame);
	act_visibly(frame);
	if (((const struct layer_lock *)frame->a)->owner)
		return false;
	lock_acquire(frame);
	return true;
}

static void fence(struct frame *frame)
{
	if (!machine.weak || !on_checked_stack())
		return;
	/* Only a full barrier touches anything outside this CPU. */
	if (frame_order(frame) == __ATOMIC_SEQ_CST)
		act_visibly(frame);
	weak_fence(frame_order(frame));
}

static void set_irqs_disabled(struct frame *frame)
{
	if (this_cpu()->irqs_disabled == frame->a)
		return;
	if (frame->a)
		keep_others_out(frame);
	else
		let_others_in();
	this_cpu()->irqs_disabled = frame->a;
}

/* Only called when it changes whether the task can be preempted. */
static void add_preempt_count(struct frame *frame)
{
	if ((int)frame->a > 0)
		keep_others_out(frame);
	else
		let_others_in();
	this_cpu()->preempt_count += (int)frame->a;
}

static void raise_irq(struct frame *frame)
{
	act_visibly(frame);
	if (frame->a >= machine.nr_cpus)
		machine_fail("CRASH", "an interrupt is sent to CPU %lu", frame->a);
	heap_publish_all();
	machine.cpus[frame->a].raised_vectors |= 1U << frame->b;
	if (machine.weak)
		weak_send_irq(frame->a);
}

static void relax(struct frame *frame)
{
	static unsigned int spins_in_setup;

	/* Linux relaxes between two tries too, with nobody to wait for. */
	if (!on_checked_stack() && (machine.step || ++spins_in_setup > MAX_POINTS_PER_STEP))
		machine_fail("PROGRESS", "the setup waits for another CPU");
	point(frame, true);
}

static void end_operation(void) __attribute__((noreturn));
static void end_operation(void)
{
	struct context *context = &machine.contexts[machine.context];
	struct cpu *cpu = this_cpu();

	if (context->locks_held)
		machine_fail("LOCK-HELD", "an operation ends with a lock held");
	if (cpu->irqs_disabled)
		machine_fail("IRQS-ON", "an operation ends with interrupts off");
	if (!cpu->nesting && cpu->preempt_count)
		machine_fail("PREEMPT-COUNT", "an operation ends with preemption off");

	*context = (struct context){ 0 };
	if (cpu->nesting)
		cpu->nesting--;
	check_leave();
}

static void cut(void) __attribute__((noreturn));
static void cut(void)
{
	if (!on_checked_stack())
		machine_give_up(ESCAPE_LIMIT, "the setup runs into a known bug");
	memset(machine.contexts, 0, machine.nr_contexts * sizeof(*machine.contexts));
	*machine.is_cut = true;
	check_leave();
}

static void switch_task(struct task_struct *next)
{
	if (on_checked_stack() && !this_cpu()->nesting)
		machine_give_up(ESCAPE_LIMIT, "an OP_TASK operation schedules");
	this_cpu()->task = next;
	this_cpu()->task_context = task_context(next);
}

bool is_listed(const char *name, const char *list)
{
	size_t length = strlen(name);

	for (const char *at = list; (at = strchr(at, ',')); at++) {
		if (strncmp(at + 1, name, length) == 0 && at[length + 1] == ',')
			return true;
	}
	return false;
}

bool machine_ignores(const char *invariant)
{
	return is_listed(invariant, machine.ignored);
}

static void report_violation(const struct frame *frame)
{
	char detail[sizeof(machine.violation.detail)];

	if (machine_ignores((const char *)frame->a) ||
	    findings_add_note((const char *)frame->a, (const char *)frame->b, *(va_list *)frame->c))
		return;
	/* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): env_violation() started it. */
	vsnprintf(detail, sizeof(detail), (const char *)frame->b, *(va_list *)frame->c);
	machine_fail((const char *)frame->a, "%s", detail);
}

static unsigned long serve(struct frame *frame)
{
	switch (frame_call(frame)) {
	case CALL_FENCE:
		fence(frame);
		break;
	case CALL_SPIN_LOCK:
	case CALL_MUTEX_LOCK:
		take_lock(frame);
		break;
	case CALL_TRYLOCK:
		return try_lock(frame);
	case CALL_UNLOCK:
		point(frame, machine.committed && (lock_is_mutex(frame) || lock_is_tried(frame)));
		let_others_in();
		lock_release(frame);
		break;
	case CALL_IRQS:
		set_irqs_disabled(frame);
		break;
	case CALL_PREEMPT:
		add_preempt_count(frame);
		break;
	case CALL_WHICH_CPU:
		act_visibly(frame);
		break;
	case CALL_HARDWARE:
		act_visibly(frame);
		if (machine.weak && on_checked_stack())
			weak_fence(__ATOMIC_SEQ_CST);
		break;
	case CALL_RAISE_IRQ:
		raise_irq(frame);
		break;
	case CALL_RELAX:
		relax(frame);
		break;
	case CALL_BEGIN:
		point(frame, false);
		break;
	case CALL_END:
		end_operation();
	case CALL_AVOID:
		return findings_avoid((const char *)frame->a);
	case CALL_CUT:
		cut();
	case CALL_CHOOSE:
		return machine_choose(frame->a);
	case CALL_ALLOC:
		return (uintptr_t)heap_alloc(frame->a, (const char *)frame->b, frame->c);
	case CALL_FREE:
		act_visibly(frame);
		heap_free(frame->a, frame->b);
		break;
	case CALL_LOCK_INIT:
		lock_init((struct layer_lock *)frame->a, (const char *)frame->b);
		break;
	case CALL_SWITCH:
		switch_task((struct task_struct *)frame->a);
		break;
	default:
		report_violation(frame);
	}
	return 0;
}

unsigned long check_dispatch(struct frame *frame)
{
	unsigned long result;

	if (story_on || machine.weak)
		finish_plain_access();
	poison_settle(frame);
	machine.access_pc = call_is_access(frame_call(frame)) ? access_caller(frame) : 0;
	if (call_is_access(frame_call(frame))) {
		result = memory_access(frame);
		poison_watch(frame, result);
		return result;
	}

	result = serve(frame);
	if (story_on)
		story_call(frame, true, result);
	return result;
}
