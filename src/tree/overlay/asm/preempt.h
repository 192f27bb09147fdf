/* SPDX-License-Identifier: GPL-2.0-only */
/* The explorer decides when a task is preempted, so nothing here calls the scheduler. */
#ifndef _TREE_ASM_PREEMPT_H
#define _TREE_ASM_PREEMPT_H

#include <linux/static_call_types.h>

#include <asm/percpu.h>

#define PREEMPT_ENABLED 0

#define preempt_count()		       layer_preempt_count()
#define preempt_count_set(count)       layer_preempt_add((count)-preempt_count())
#define __preempt_count_add(n)	       layer_preempt_add(n)
#define __preempt_count_sub(n)	       layer_preempt_add(-(int)(n))
#define __preempt_count_add_return(n)  (__preempt_count_add(n), preempt_count())
#define __preempt_count_sub_return(n)  (__preempt_count_sub(n), preempt_count())
#define __preempt_count_dec_and_test() (__preempt_count_sub(1), false)

#define init_task_preempt_count(p)	((void)0)
#define init_idle_preempt_count(p, cpu) ((void)0)
#define set_preempt_need_resched()	((void)0)
#define clear_preempt_need_resched()	((void)0)
#define test_preempt_need_resched()	false
#define should_resched(offset)		false
#define __preempt_schedule()		((void)0)
#define __preempt_schedule_notrace()	((void)0)

void preempt_schedule(void);
void preempt_schedule_notrace(void);

#endif /* _TREE_ASM_PREEMPT_H */
