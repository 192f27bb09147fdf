/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Cross-CPU calls: the queue and the csd handshake, which are the same in the
 * old and the new code. Calls to many CPUs belong to the TLB subsystem.
 */
#ifndef _ENV_LINUX_SMP_H
#define _ENV_LINUX_SMP_H

#include <linux/llist.h>
#include <linux/percpu.h>

#include <tlb_observer.h>

#define CSD_FLAG_LOCK 0x01
#define CSD_TYPE_SYNC 0x10

typedef void (*smp_call_func_t)(void *info);

/* Its sender owns a csd until it sets the lock flag, and then its target does. */
typedef struct __call_single_data {
	struct llist_node node;
	unsigned int flags;
	smp_call_func_t func;
	void *info;
	TLB_OBSERVER_FIELD(struct task_struct *sender)
} call_single_data_t;

DECLARE_PER_CPU(struct llist_head, call_single_queue);

static inline void INIT_CSD(call_single_data_t *csd, smp_call_func_t func, void *info)
{
	csd->flags = 0;
	csd->func = func;
	csd->info = info;
}

static __always_inline void csd_lock_wait(call_single_data_t *csd)
{
	/* Pairs with the release in csd_unlock(). */
	while (smp_load_acquire(&csd->flags) & CSD_FLAG_LOCK)
		cpu_relax();
}

/* @type is 0, or CSD_TYPE_SYNC to keep the csd locked until the function has returned. */
static __always_inline void csd_lock(call_single_data_t *csd, unsigned int type)
{
	csd_lock_wait(csd);
	WRITE_ONCE(csd->flags, CSD_FLAG_LOCK | type);
}

/* Returns true if the queue was empty, and so @cpu needs an IPI. */
static __always_inline bool csd_queue(call_single_data_t *csd, unsigned int cpu)
{
	return llist_add(&csd->node, per_cpu_ptr(&call_single_queue, cpu));
}

void send_call_function_single_ipi(unsigned int cpu);

/* Returns -EBUSY if @csd is still on its way, and -ENXIO if @cpu is offline. */
int smp_call_function_single_async(unsigned int cpu, call_single_data_t *csd);

/* Run @func on @cpu, with interrupts off there, and wait for it. */
int smp_call_function_single(unsigned int cpu, smp_call_func_t func, void *info);

/* The IPI's handler. */
void flush_smp_call_function_queue(void);

#endif /* _ENV_LINUX_SMP_H */
