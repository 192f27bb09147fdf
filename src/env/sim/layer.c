// SPDX-License-Identifier: GPL-2.0-only
/* Interrupt delivery for a machine that is one thread. */
#include <string.h>

#include <env.h>

struct env_counters sim_counters;
enum env_account sim_account;
u64 sim_now;

static DEFINE_PER_CPU(unsigned long, raised_vectors);

/* The CPUs that have a vector raised, oldest first. */
static struct {
	u16 cpus[NR_CPUS];
	unsigned int head, count;
} raised;

static void push_raised(unsigned int cpu)
{
	raised.cpus[(raised.head + raised.count++) % NR_CPUS] = cpu;
}

static unsigned int pop_raised(void)
{
	unsigned int cpu = raised.cpus[raised.head];

	raised.head = (raised.head + 1) % NR_CPUS;
	raised.count--;
	return cpu;
}

void layer_raise_irq(unsigned int cpu, unsigned int vector)
{
	unsigned long *vectors = per_cpu_ptr(&raised_vectors, cpu);

	if (!*vectors)
		push_raised(cpu);
	*vectors |= BIT(vector);
}

static void take_interrupts(enum irq_origin from)
{
	unsigned long *raised_here = raw_cpu_ptr(&raised_vectors);
	unsigned long vectors = *raised_here;

	*raised_here = 0;
	for (; vectors; vectors &= vectors - 1)
		env_interrupt(__ffs(vectors), from);
}

/* Returns true if any CPU took an interrupt. A @waiting caller is in the kernel. */
static bool deliver_interrupts(bool waiting)
{
	enum env_account account = layer_account(ACCOUNT_NONE);
	unsigned int self = layer_cpu();
	bool delivered = false;

	/* A handler that waits comes back here, and may empty the queue under us. */
	for (unsigned int n = raised.count; n && raised.count; n--) {
		unsigned int cpu = pop_raised();

		layer_enter_cpu(cpu);
		if (irqs_disabled()) {
			push_raised(cpu);
			continue;
		}
		if (waiting && cpu == self) {
			/* The waiter's frames are on this stack, so it cannot be switched out. */
			preempt_disable();
			take_interrupts(IRQ_FROM_KERNEL);
			preempt_enable();
		} else {
			take_interrupts(env_resting_origin());
		}
		delivered = true;
	}
	layer_enter_cpu(self);
	layer_account(account);
	return delivered;
}

void layer_relax(void)
{
	if (!deliver_interrupts(true))
		env_fatal("PROGRESS", "a CPU waits for something that can never happen");
}

void sim_settle(void)
{
	while ((raised.count && deliver_interrupts(false)) || env_run_work())
		;
}

void layer_free(void *ptr)
{
	if (!ptr)
		return;
	sim_lines_forget(ptr, hosted_object_size(ptr));
	hosted_free(ptr);
}

int layer_boot(void)
{
	memset(&sim_counters, 0, sizeof(sim_counters));
	sim_account = ACCOUNT_NONE;
	sim_now = 0;
	raised.count = 0;
	return hosted_boot();
}

void layer_shutdown(void)
{
	sim_lines_reset();
	hosted_shutdown();
}
