// SPDX-License-Identifier: GPL-2.0-only
/* Interrupts and time for CPUs that are threads. */
#include <sched.h>
#include <time.h>

#include <env.h>

/* With more threads than cores, the one that we wait for may need ours. */
#define SPINS_BEFORE_YIELD 1024

static DEFINE_PER_CPU_ALIGNED(unsigned long, raised_vectors);
static u64 boot_time;

#if LAYER_DEBUG
LAYER_THREAD_LOCAL u64 native_events[NR_ENV_EVENTS];
void (*native_disturb)(void);
#endif

void layer_raise_irq(unsigned int cpu, unsigned int vector)
{
	__atomic_fetch_or(per_cpu_ptr(&raised_vectors, cpu), BIT(vector), __ATOMIC_RELEASE);
}

static bool interrupt_due(void)
{
	return !irqs_disabled() && READ_ONCE(*raw_cpu_ptr(&raised_vectors));
}

static void take_interrupts(enum irq_origin from)
{
	unsigned long vectors = xchg(raw_cpu_ptr(&raised_vectors), 0);

	for (; vectors; vectors &= vectors - 1)
		env_interrupt(__ffs(vectors), from);
}

bool native_poll_interrupts(void)
{
	if (!interrupt_due())
		return false;
	take_interrupts(env_resting_origin());
	return true;
}

bool native_poll_interrupts_in_kernel(void)
{
	if (!interrupt_due())
		return false;

	/* The operation's frames are on this stack, so its task cannot be switched out. */
	preempt_disable();
	take_interrupts(IRQ_FROM_KERNEL);
	preempt_enable();
	return true;
}

/* On a busy host, a thread that yields loses a whole slice, and one that sleeps does not. */
void native_nap(void)
{
	nanosleep(&(struct timespec){ .tv_nsec = 1 }, NULL);
}

void layer_relax(void)
{
	static LAYER_THREAD_LOCAL unsigned int spins;

	if (native_poll_interrupts_in_kernel())
		return;
	if (++spins % SPINS_BEFORE_YIELD)
		__native_pause();
	else if (LAYER_DEBUG)
		native_nap();
	else
		sched_yield();
}

static u64 host_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

u64 layer_clock(void)
{
	return host_clock() - boot_time;
}

void layer_free(void *ptr)
{
	if (ptr)
		hosted_free(ptr);
}

int layer_boot(void)
{
	boot_time = host_clock();
	return hosted_boot();
}

void layer_shutdown(void)
{
	hosted_shutdown();
}
