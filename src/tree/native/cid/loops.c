// SPDX-License-Identifier: GPL-2.0-only
/*
 * bench/loops/cid.c on a tree. It is compiled with the scheduler core, into which a
 * kernel inlines the switch, and twice: see ../played.
 */
#include "../sched.c"

#include "cid_callers.h"

#if HAVE_switch_mm_cid
KEEP_INLINED(switch_mm_cid);
#else
KEEP_INLINED(mm_cid_switch_to);
#endif

static __inlines_callees void cid_hook_switch(struct rq *rq, struct task_struct *prev,
					      struct task_struct *next)
{
#if HAVE_mm_cid_active
	switch_mm_cid(rq, prev, next);
#elif HAVE_switch_mm_cid
	switch_mm_cid(prev, next);
#else
	mm_cid_switch_to(prev, next);
#endif
}

static __always_inline void cid_hook_post_fork(struct task_struct *task)
{
	tree_hook(mm_copied, task);
	tree_hook(post_fork, task);
}

#define cid_hook_task_init(task) tree_hook(task_init, task)
#define cid_hook_exit(task)	 tree_hook(exit)

#if HAVE_mm_cid_active
#define cid_hook_migrate_from sched_mm_cid_migrate_from
#define cid_hook_migrate_to   sched_mm_cid_migrate_to
#else
#define cid_hook_migrate_from(task)   ((void)0)
#define cid_hook_migrate_to(rq, task) ((void)0)
#endif

#if !HAVE_mm_cid_active && !HAVE_sched_mm_cid_join
#define in_mode(mm, cpu_mode) (!!cid_on_cpu((mm)->mm_cid.mode) == (cpu_mode))
#endif

#define place_task(task, number) WRITE_ONCE(task_thread_info(task)->cpu, number)

#ifdef PLAYS_CPUS
#define WITHOUT_OWN_CPUS

static __always_inline void become_cpu(unsigned int cpu)
{
	raw_cpu_write_8(this_cpu_off, per_cpu_offset(cpu));
	raw_cpu_write_4(native_hot(cpu_number), cpu);
	layer_set_current(cpu_rq(cpu)->curr);
	barrier();
}
#else
#define WITHOUT_PLAYED_CPUS
#define become_cpu layer_enter_cpu
#endif

#include "../../../../bench/loops/cid.c"
