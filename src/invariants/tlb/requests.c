// SPDX-License-Identifier: GPL-2.0-only
/*
 * The life of a request. Notes on a call are kept in the calling task, and a
 * queued csd points to that task, so it does not matter where the task runs or
 * how many calls overlap.
 */
#include <linux/smp.h>

#include "tlb_watch.h"

/* Each round is a bijection, so a change to any one field changes the result. */
static u64 digest(const struct flush_tlb_info *f)
{
	const u64 fields[] = {
		(uintptr_t)f->mm,  f->start,	    f->end,	     f->new_tlb_gen,
		f->initiating_cpu, f->stride_shift, f->freed_tables, f->trim_cpumask
	};
	u64 sum = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(fields); i++) {
		sum = (sum ^ fields[i]) * 0x9e3779b97f4a7c15ULL;
		sum ^= sum >> 32;
	}
	return sum;
}

static void check_descriptor(const struct flush_watch *flush)
{
	if (!flush->call_func)
		env_violation("INFO-STABLE", "CPU%u runs a request whose sender has returned",
			      raw_smp_processor_id());
	else if (flush->info && digest(flush->info) != flush->info_digest)
		env_violation("INFO-STABLE", "CPU%u finds a descriptor changed in mid-flush",
			      raw_smp_processor_id());
}

void watch_described(const struct flush_tlb_info *info)
{
	current->flush_watch.info = info;
	current->flush_watch.info_digest = digest(info);
}

void watch_call_begin(void (*func)(void *info), void *info)
{
	current->flush_watch.call_func = func;
	current->flush_watch.call_info = info;
}

static void check_csds_alive(unsigned int cpu)
{
	if (per_cpu(cpu_watch, cpu).csds_freed)
		env_violation("CSD-ALIVE", "CPU%u's csds are used after they were freed", cpu);
}

void watch_csd_queue(call_single_data_t *csd)
{
	struct flush_watch *flush = &current->flush_watch;
	unsigned int cpu = raw_smp_processor_id();

	if (preemptible())
		env_violation("PINNED-PERCPU", "CPU%u's csds are used with preemption on", cpu);
	if (csd->sender)
		env_violation("CSD-EXCLUSIVE", "CPU%u queues a csd that is still in use", cpu);
	check_csds_alive(cpu);
	check_descriptor(flush);

	csd->sender = current;
	flush->unfinished++;
	if (!flush->csd_cpu) {
		flush->csd_cpu = cpu + 1;
		this_cpu_watch()->callers++;
	}
}

void watch_call_wait(void)
{
	if (current->flush_watch.csd_cpu)
		check_csds_alive(current->flush_watch.csd_cpu - 1);
}

void watch_call_end(void)
{
	struct flush_watch *flush = &current->flush_watch;

	if (flush->unfinished)
		env_violation("ACK-BEFORE-RETURN",
			      "a call returns on CPU%u with %u requests unfinished",
			      raw_smp_processor_id(), flush->unfinished);
	if (flush->csd_cpu)
		per_cpu(cpu_watch, flush->csd_cpu - 1).callers--;

	flush->call_func = NULL;
	flush->call_info = NULL;
	flush->unfinished = 0;
	flush->csd_cpu = 0;
}

void watch_csds_allocated(unsigned int cpu)
{
	per_cpu(cpu_watch, cpu).csds_freed = false;
}

void watch_csds_freed(unsigned int cpu)
{
	struct cpu_watch *watch = per_cpu_ptr(&cpu_watch, cpu);

	watch->csds_freed = true;
	if (watch->callers)
		env_violation("CSD-ALIVE", "CPU%u's csds are freed while a task waits on them",
			      cpu);
}

static void check_csd_unchanged(const call_single_data_t *csd)
{
	const struct flush_watch *flush = &csd->sender->flush_watch;

	if (csd->func != flush->call_func || csd->info != flush->call_info)
		env_violation("CSD-EXCLUSIVE", "CPU%u finds a csd rewritten while locked",
			      raw_smp_processor_id());
}

/* A csd with no sender is from a call to one CPU, which is not watched. */
void watch_csd_taken(call_single_data_t *csd)
{
	this_cpu_watch()->serving = csd->sender;
	if (!csd->sender)
		return;
	check_descriptor(&csd->sender->flush_watch);
	check_csd_unchanged(csd);
}

void watch_csd_func_done(void)
{
	struct task_struct *sender = this_cpu_watch()->serving;

	if (!sender)
		return;
	this_cpu_watch()->serving = NULL;
	check_descriptor(&sender->flush_watch);
	if (sender->flush_watch.unfinished)
		sender->flush_watch.unfinished--;
}

void watch_csd_unlock(call_single_data_t *csd)
{
	if (!csd->sender)
		return;
	check_csd_unchanged(csd);
	csd->sender = NULL;
}
