/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that tasks can do to their concurrency IDs. */
#ifndef _CHECK_CID_CID_MODEL_H
#define _CHECK_CID_CID_MODEL_H

#include <tasks.h>

extern const struct check_subsystem cid_subsystem;

/* Operations of the current task. */
extern const struct check_op op_clone, op_vfork, op_fork, op_clone_worker;
extern const struct check_op op_exec, op_failed_exec, op_starved_exec, op_exit, op_pin_self;

/* op_switch, for serial scenarios, in which rules can judge what one switch did. */
extern const struct check_op op_watched_switch;

/* Allow another task one more CPU, or all of them. The idle task does it, as an outsider. */
extern const struct check_op op_widen, op_unpin;

/*
 * For a setup, after the boot: a process with up to @nr_threads threads that may
 * run on the first @nr_allowed CPUs. Its first thread runs on CPU 0.
 */
void cid_start_process(unsigned int nr_threads, unsigned int nr_allowed);
void cid_start_kthread(void);

/* Run a task on each of the first CPUs, as far as they go round. Only CPU 0 stays busy. */
void cid_run_everywhere(unsigned int nr_cpus);

#endif /* _CHECK_CID_CID_MODEL_H */
