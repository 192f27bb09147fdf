// SPDX-License-Identifier: GPL-2.0-only
/*
 * Callers of kernel/smp.c other than a flush. Each writes a question, and each CPU
 * that is called copies it as its answer. Those accesses are plain ones, so only
 * smp.c orders them.
 */
#include <linux/smp.h>

#include <kernel/sched/smp.h>

#include <runtime.h>
#include <tree/tlb_tree.h>

#define MAX_CALLS 3

struct call {
	call_single_data_t csd;
	u8 question;
	u8 answers[NR_CPUS];
	/* Ghosts. */
	u8 asked; /* not the same twice running, so that a stale value shows */
	u8 owed; /* the CPUs that have yet to run the function */
	bool has_caller;
};

static struct call calls[MAX_CALLS];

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

static void call_one(struct call *call, enum linux_call kind)
{
	unsigned int ahead = kind == CALL_ONE_BACK ? check_nr_cpus() - 1 : kind != CALL_SELF;
	unsigned int cpu = (check_this_cpu() + ahead) % check_nr_cpus();
	int err;

	expect_runs(call, BIT(cpu));
	if (kind == CALL_ONE_ASYNC) {
		INIT_CSD(&call->csd, listen, call);
		err = smp_call_function_single_async(cpu, &call->csd);
	} else if (kind == CALL_ONE_NO_WAIT || kind == CALL_ONE_BACK) {
		err = smp_call_function_single(cpu, listen, call, false);
	} else {
		err = kind == CALL_SELF ?
			      smp_call_function_any(cpumask_of(cpu), answer, call, true) :
			      smp_call_function_single(cpu, answer, call, true);
		read_answers(call, BIT(cpu));
	}
	if (err)
		env_violation("CALL-ONCE", "a call to CPU%u, which is online, fails", cpu);
}

void linux_call(enum linux_call kind)
{
	struct call *call = unused_call();
	unsigned long online = adapter_online_cpus();

	call->question = begin_call(call);
	if (kind == CALL_ALL) {
		expect_runs(call, online);
		on_each_cpu(answer, call, true);
		read_answers(call, online);
	} else if (kind == CALL_OTHERS_NO_WAIT) {
		expect_runs(call, online & ~BIT(get_cpu()));
		smp_call_function(listen, call, false);
		put_cpu();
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
