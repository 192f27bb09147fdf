// SPDX-License-Identifier: GPL-2.0-only
/*
 * Callers of kernel/smp.c other than a flush. Each writes a question, and each CPU
 * that is called copies it as its answer. Those accesses are plain ones, so only
 * smp.c orders them.
 */
#include <linux/irq_work.h>
#include <linux/smp.h>

#include <kernel/sched/smp.h>

#include <runtime.h>
#include <tree/tlb_tree.h>

#define MAX_CALLS 3

struct call {
	call_single_data_t csd;
	struct irq_work work;
	u8 question;
	u8 answers[NR_CPUS];
	/* Ghosts. */
	u8 asked; /* not the same twice running, so that a stale value shows */
	u8 owed; /* the CPUs that have yet to run the function */
	bool has_caller;
};

static void listen_as_work(struct irq_work *work);

static struct call calls[MAX_CALLS] = { [0 ... MAX_CALLS - 1].work =
						IRQ_WORK_INIT(listen_as_work) };

static __peek struct call *unused_call(void)
{
	for (struct call *call = calls; call < calls + MAX_CALLS; call++) {
		if (!call->has_caller && !call->owed)
			return call;
	}
	return NULL;
}

bool linux_can_call(void)
{
	return unused_call();
}

static __peek u8 begin_call(struct call *call)
{
	call->has_caller = true;
	call->asked = call->asked % 2 + 1;
	return call->asked;
}

static __peek void expect_runs(struct call *call, unsigned long cpus)
{
	call->owed = cpus;
}

static __peek void note_run(struct call *call, u8 question)
{
	unsigned int cpu = check_this_cpu();

	if (!(call->owed & BIT(cpu)))
		env_violation("CALL-ONCE",
			      "CPU%u runs a function that it was not, or no longer, asked to", cpu);
	if (!check_cpu_irqs_disabled(cpu))
		env_violation("IRQS-OFF", "CPU%u runs a called function with interrupts on", cpu);
	if (question != call->asked)
		env_violation("CALL-ONCE", "CPU%u misses what its caller wrote before the call",
			      cpu);
	call->owed &= ~BIT(cpu);
}

static __peek void note_answer(const struct call *call, unsigned int cpu, u8 answer)
{
	if (call->owed & BIT(cpu) || answer != call->asked)
		env_violation("ACK-BEFORE-RETURN", "a call returns without CPU%u's answer", cpu);
}

static __peek void end_call(struct call *call)
{
	call->has_caller = false;
}

static void listen(void *info)
{
	struct call *call = info;

	note_run(call, call->question);
}

static void listen_as_work(struct irq_work *work)
{
	listen(container_of(work, struct call, work));
}

static void answer(void *info)
{
	struct call *call = info;
	u8 question = call->question;

	call->answers[smp_processor_id()] = question;
	note_run(call, question);
}

static void read_answers(const struct call *call, unsigned long cpus)
{
	for (unsigned int cpu = 0; cpus >> cpu; cpu++) {
		if (cpus & BIT(cpu))
			note_answer(call, cpu, call->answers[cpu]);
	}
}

/* Returns whether Linux has accepted it. */
static bool send_to_one(struct call *call, enum linux_call kind, unsigned int cpu)
{
	switch (kind) {
	case CALL_ONE:
		return !smp_call_function_single(cpu, answer, call, true);
	case CALL_ANY:
		return !smp_call_function_any(cpumask_of(cpu), answer, call, true);
	case CALL_ONE_ASYNC:
		INIT_CSD(&call->csd, listen, call);
		return !smp_call_function_single_async(cpu, &call->csd);
	case CALL_ONE_WORK:
		return adapter_online_cpus() & BIT(cpu) && irq_work_queue_on(&call->work, cpu);
	default:
		return !smp_call_function_single(cpu, listen, call, false);
	}
}

/* Races have the targets that enum linux_call names. One at a time, each is tried. */
static unsigned int choose_target(enum linux_call kind)
{
	unsigned int ahead = kind == CALL_ONE_BACK ? check_nr_cpus() - 1 : kind != CALL_ANY;

	if (check_is_serial())
		return check_choose(check_nr_cpus());
	return (check_this_cpu() + ahead) % check_nr_cpus();
}

static void call_one(struct call *call, enum linux_call kind)
{
	unsigned int cpu = choose_target(kind);
	unsigned long targets = adapter_online_cpus() & BIT(cpu);

	expect_runs(call, targets);
	if (send_to_one(call, kind, cpu) != !!targets)
		env_violation("CALL-ONCE", "a call misreports whether CPU%u is online", cpu);
	if (kind == CALL_ONE || kind == CALL_ANY)
		read_answers(call, targets);
}

static void call_others(struct call *call)
{
	unsigned long targets = adapter_online_cpus() & ~BIT(get_cpu());

	expect_runs(call, targets);
	if (check_is_serial() && check_choose(2)) {
		smp_call_function_many(cpu_possible_mask, answer, call, true);
		read_answers(call, targets);
	} else {
		smp_call_function(listen, call, false);
	}
	put_cpu();
}

void linux_call(enum linux_call kind)
{
	struct call *call = unused_call();

	call->question = begin_call(call);
	if (kind == CALL_ALL) {
		expect_runs(call, adapter_online_cpus());
		on_each_cpu(answer, call, true);
		read_answers(call, adapter_online_cpus());
	} else if (kind == CALL_OTHERS) {
		call_others(call);
	} else {
		call_one(call, kind);
	}
	end_call(call);
}

/* No function here raises a softirq. */
#if HAVE_pcpu_hot
DEFINE_PER_CPU_ALIGNED(struct pcpu_hot, pcpu_hot);
#else
DEFINE_PER_CPU(u16, __softirq_pending);
#endif

void linux_poll_calls(void)
{
	preempt_disable();
	flush_smp_call_function_queue();
	preempt_enable();
}

__peek void linux_check_calls_are_done(void)
{
	for (const struct call *call = calls; call < calls + MAX_CALLS; call++) {
		if (call->owed)
			env_violation("PROGRESS", "a function was called, and never runs");
	}
}
