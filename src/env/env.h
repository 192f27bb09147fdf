/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The machine as its driver sees it: a test, the simulator, the checker or a
 * benchmark. A module holds one machine. Unless it says otherwise, a call runs
 * in the current task of the calling CPU, with interrupts on.
 */
#ifndef _ENV_ENV_H
#define _ENV_ENV_H

#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include <entry.h>
#include <feature.h>

/*
 * Start a machine whose CPUs are all online and idle, and enter its first CPU.
 * @features_off has a bit for each enum env_feature. Returns 0, -EINVAL or
 * -ENOMEM.
 */
int env_boot(unsigned int nr_cpus, u64 features_off);
int env_boot_mask(const struct cpumask *possible, u64 features_off);

/* Free everything that the machine allocated, whatever state it is in. */
void env_shutdown(void);

/*
 * CPU hotplug, run by the idle task of the CPU concerned. The driver stands in
 * for stop_machine(): no other CPU may have preemption off meanwhile.
 */
void env_cpu_offline(void);
void env_cpu_online(void);

#endif /* _ENV_ENV_H */
