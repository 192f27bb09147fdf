// SPDX-License-Identifier: GPL-2.0-only
/*
 * Guarded data is not a scheduling point. A guard is something that only one
 * context has at a time: a lock, a CPU with interrupts off, being a certain context,
 * owning the stack, or one of the guards that follow a task or a timer from CPU to CPU. An
 * access is unseen if it has a guard in common with every access to that byte
 * that it conflicts with.
 *
 * Some exclusion goes one way only: a task cannot come between the accesses of its
 * CPU's interrupt, but the interrupt can come between the task's. So an access at home,
 * which is on the CPU that has the per-CPU data or runs the task, need not fear those at
 * home that it shuts out. Shutting out begins before the step's visible access and ends
 * after it, as holding a guard does, so the same argument holds.
 *
 * Neither may depend on how deep an interrupt is nested. A search that runs through
 * the outer one would never meet the inner one there, and so never learn of it.
 *
 * The accesses met so far are kept outside the state. When a new one shows that a
 * search ran through an access that was not guarded after all, it starts again.
 */
#include <linux/compiler.h>
#include <linux/minmax.h>

#include "explorer.h"

/* Later locks guard nothing, which only makes more stops. */
#define GUARDING_LOCKS 39

#define GUARD_OWN_STACK	   (1ULL << GUARDING_LOCKS)
#define GUARD_OF_TASK(set) ((u64)(set) << (GUARDING_LOCKS + 1))
/* No byte is in both a task and such an object, so they share a bit. */
#define GUARD_LOCK_OF_OBJECT GUARD_OF_TASK(1)
#define GUARD_CPU(cpu)	     (GUARD_OF_TASK(1) << NR_TASK_GUARDS << (cpu))
#define GUARD_CONTEXT(n)     (GUARD_CPU(machine.nr_cpus) << (n))
/* Being a CPU's context switch. Without a spare bit it is no guard. */
#define GUARD_SWITCH(cpu) (GUARD_CONTEXT(machine.nr_tasks) << (cpu))

_Static_assert(GUARDING_LOCKS + 1 + NR_TASK_GUARDS + NR_CPUS + CHECK_MAX_TASKS <= 64, "one word");

#define MAX_PATTERNS (1U << 18)
#define BUCKET_BITS  13

/* Who makes an access. What shuts out one level shuts out those before it too. */
enum level {
	LEVEL_NONE,
	LEVEL_SCHEDULED, /* a task or a context switch, at home */
	LEVEL_INTERRUPT, /* at home */
	LEVEL_AWAY,
};

/* One way in which up to a word has been accessed. Links are indexes, and 0 is none. */
struct access_pattern {
	u64 guards;
	u32 address; /* from the start of the state */
	u32 next_in_bucket;
	u32 next_at_address;
	u8 size;
	u8 level;
	u8 shuts_out; /* the highest such level */
	bool write;
	bool visible;
};

/* Dense, since every access looks here and the few that are in use should stay in the cache. */
static struct access_pattern patterns[MAX_PATTERNS];
static u32 buckets[1 << BUCKET_BITS];
static u32 nr_patterns;

static bool in_interrupt(void)
{
	return machine.contexts[machine.context].is_interrupt;
}

bool check_in_switch(void)
{
	return machine.context != HOST_CONTEXT && this_cpu()->nesting && !in_interrupt();
}

static u64 guards_held(uintptr_t address, const struct object *object)
{
	bool (*holds_lock_of)(const void *) = machine.scenario->subsystem->holds_lock_of;
	unsigned int first_task = machine.nr_contexts - machine.nr_tasks;
	u64 held;

	if (machine.context == HOST_CONTEXT)
		return 0;

	held = machine.contexts[machine.context].locks_held & (GUARD_OWN_STACK - 1);
	if (this_cpu()->irqs_disabled)
		held |= GUARD_CPU(machine.cpu);
	if (machine.context >= first_task)
		held |= GUARD_CONTEXT(machine.context - first_task);
	else if (check_in_switch())
		held |= GUARD_SWITCH(machine.cpu);
	if (stack_owner(address) == machine.context)
		held |= GUARD_OWN_STACK;
	if (object && object->is_task)
		held |= GUARD_OF_TASK(model_task_guards((const struct task_struct *)object->start));
	else if (holds_lock_of && holds_lock_of((const void *)address))
		held |= GUARD_LOCK_OF_OBJECT;
	return held;
}

static bool is_at_home(uintptr_t address, const struct object *object)
{
	if (machine.context == HOST_CONTEXT)
		return false;
	if (object && object->is_task)
		return object->start == (char *)this_cpu()->task;
	return address - (uintptr_t)percpu_unit(machine.cpu) < percpu_unit_bytes();
}

static enum level levels_shut_out(const struct cpu *cpu)
{
	if (cpu->irqs_disabled)
		return LEVEL_INTERRUPT;
	return cpu->nesting || cpu->preempt_count ? LEVEL_SCHEDULED : LEVEL_NONE;
}

static bool conflict(const struct access_pattern *a, const struct access_pattern *b)
{
	return !(a->guards & b->guards) && (a->write || b->write) &&
	       a->address < b->address + b->size && b->address < a->address + a->size;
}

static noinline bool learn(struct access_pattern new, u32 *bucket)
{
	u32 first = new.address < sizeof(u64) ? 0 : new.address - sizeof(u64) + 1;
	struct access_pattern *pattern;

	if (nr_patterns == MAX_PATTERNS - 1)
		machine_give_up(ESCAPE_LIMIT, "there are too many kinds of access");
	pattern = &patterns[++nr_patterns];
	*pattern = new;
	machine.lessons++;
	pattern->visible = conflict(pattern, pattern) && new.level > new.shuts_out;

	for (u32 address = first; address < new.address + new.size; address++) {
		for (u32 i = shadows[address].patterns; i; i = patterns[i].next_at_address) {
			struct access_pattern *old = &patterns[i];

			if (!conflict(pattern, old))
				continue;
			pattern->visible |= old->level > pattern->shuts_out;
			if (!old->visible && pattern->level > old->shuts_out)
				old->visible = machine.relearnt = true;
		}
	}
	pattern->next_in_bucket = *bucket;
	pattern->next_at_address = shadows[new.address].patterns;
	*bucket = shadows[new.address].patterns = nr_patterns;
	return pattern->visible;
}

static bool word_is_visible(struct access_pattern new)
{
	u64 hash = ((new.guards ^ new.guards >> 29) * 0xbf58476d1ce4e5b9ULL + 2ULL * new.address +
		    new.write) *
		   0x9e3779b97f4a7c15ULL;
	u32 *bucket = &buckets[hash >> (64 - BUCKET_BITS)];

	for (u32 i = *bucket; i; i = patterns[i].next_in_bucket) {
		const struct access_pattern *old = &patterns[i];

		if (old->address == new.address && old->guards == new.guards &&
		    old->size == new.size && old->write == new.write && old->level == new.level &&
		    old->shuts_out == new.shuts_out)
			return old->visible;
	}
	return learn(new, bucket);
}

bool guards_access_is_visible(uintptr_t address, size_t size, bool write)
{
	struct access_pattern access = { .write = write, .level = LEVEL_AWAY };
	const struct object *object = heap_object((void *)address);
	struct shadow *shadow = shadow_of(address);
	bool visible = false;

	if (!machine.reduce)
		return true;
	if (shadow->object && heap_is_unpublished(shadow->object - 1))
		return false;

	access.guards = guards_held(address, object);
	if (is_at_home(address, object)) {
		access.level = in_interrupt() ? LEVEL_INTERRUPT : LEVEL_SCHEDULED;
		access.shuts_out = levels_shut_out(this_cpu());
	}
	for (size_t done = 0; done < size; done += sizeof(u64)) {
		access.address = shadow - shadows + done;
		access.size = min_t(size_t, size - done, sizeof(u64));
		visible |= word_is_visible(access);
	}
	return visible;
}
