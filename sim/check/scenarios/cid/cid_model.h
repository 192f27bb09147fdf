/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that tasks can do to their concurrency IDs. */
#ifndef _CHECK_CID_CID_MODEL_H
#define _CHECK_CID_CID_MODEL_H

#include <tasks.h>

/*
 * With the real thresholds an mm returns to task mode only on four CPUs or more.
 * Without the hysteresis it does on two, and the algorithm is as safe.
 *
 * Linux has no such switch. There the machine has four possible CPUs, for a return
 * with one member left, or six, for a return with two. Most of them stand by.
 */
#define EAGER_RETURN BIT(FEAT_CID_HYSTERESIS)

extern const struct check_subsystem cid_subsystem;

/* Operations of the current task. To MM CID a vfork is a clone. */
extern const struct check_op op_clone, op_fork, op_clone_worker;
extern const struct check_op op_exec, op_failed_exec, op_starved_exec, op_exit, op_pin_self;

/* op_switch, with rules that judge what it did whenever it runs alone. */
extern const struct check_op op_watched_switch;

/* Allow another task one more CPU, or all of them. The idle task does it, as an outsider. */
extern const struct check_op op_widen, op_unpin;

/* Likewise. It moves nobody, so it is for scenarios whose tasks stay on the first CPU. */
extern const struct check_op op_narrow;

/*
 * For a setup, after the boot: a process with up to @nr_threads threads that may
 * run on the first @nr_allowed CPUs. Its first thread runs on CPU 0.
 */
void cid_start_process(unsigned int nr_threads, unsigned int nr_allowed);
void cid_start_kthread(void);

/* The boot, and then that process. */
void cid_start(unsigned int nr_threads, unsigned int nr_allowed);

/* Likewise. CPU mode begins on one CPU, whatever the threshold, and lasts when more are allowed. */
void cid_start_in_cpu_mode(unsigned int nr_threads, unsigned int nr_allowed);

/* Allow a task, if it exists, the first @nr_allowed CPUs. */
void cid_allow(unsigned int number, unsigned int nr_allowed);

/* Run a task on each of the first CPUs, as far as they go round. Only CPU 0 stays busy. */
void cid_run_everywhere(unsigned int nr_cpus);

/* The other CPUs, which must be idle, go offline. */
void cid_keep_online(unsigned int nr_cpus);

/* A member has run outside the allowed set. COMPACT and STABLE do not hold then. */
extern bool cid_has_stray;

#endif /* _CHECK_CID_CID_MODEL_H */
