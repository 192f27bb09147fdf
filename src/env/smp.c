// SPDX-License-Identifier: GPL-2.0-only
/* After generic_exec_single() and __flush_smp_call_function_queue() of Linux 6.12. */
#include <errno.h>

#include <linux/container_of.h>
#include <linux/cpumask.h>
#include <linux/smp.h>

#include <entry.h>

DEFINE_PER_CPU_ALIGNED(struct llist_head, call_single_queue);

const struct tlb_observer *tlb_observer;

/* After this the csd and its argument belong to the sender again. */
static void csd_unlock(call_single_data_t *csd)
{
	tlb_observe(csd_unlock, csd);
	/* Pairs with the acquire in csd_lock_wait(). */
	smp_store_release(&csd->flags, 0);
}

static void csd_do_func(smp_call_func_t func, void *info)
{
	func(info);
	tlb_observe(csd_func_done);
}

static void csd_run(call_single_data_t *csd)
{
	smp_call_func_t func = csd->func;
	void *info = csd->info;

	tlb_observe(csd_taken, csd);
	if (READ_ONCE(csd->flags) & CSD_TYPE_SYNC) {
		csd_do_func(func, info);
		csd_unlock(csd);
	} else {
		csd_unlock(csd);
		csd_do_func(func, info);
	}
}

void flush_smp_call_function_queue(void)
{
	struct llist_node *node = llist_del_all_fifo(this_cpu_ptr(&call_single_queue));

	lockdep_assert_irqs_disabled();
	while (node) {
		call_single_data_t *csd = container_of(node, call_single_data_t, node);

		node = node->next;
		csd_run(csd);
	}
}

void send_call_function_single_ipi(unsigned int cpu)
{
	layer_raise_irq(cpu, CALL_FUNCTION_VECTOR);
}

static int generic_exec_single(unsigned int cpu, call_single_data_t *csd)
{
	unsigned long flags;

	if (cpu == smp_processor_id()) {
		local_irq_save(flags);
		csd_run(csd);
		local_irq_restore(flags);
		return 0;
	}
	if (!cpu_online(cpu)) {
		csd_unlock(csd);
		return -ENXIO;
	}
	if (csd_queue(csd, cpu))
		send_call_function_single_ipi(cpu);
	return 0;
}

int smp_call_function_single_async(unsigned int cpu, call_single_data_t *csd)
{
	int err = -EBUSY;

	preempt_disable();
	/* Acquire stands in for the control dependency that Linux relies on here. */
	if (!(smp_load_acquire(&csd->flags) & CSD_FLAG_LOCK)) {
		WRITE_ONCE(csd->flags, CSD_FLAG_LOCK);
		err = generic_exec_single(cpu, csd);
	}
	preempt_enable();
	return err;
}

int smp_call_function_single(unsigned int cpu, smp_call_func_t func, void *info)
{
	call_single_data_t csd = {
		.flags = CSD_FLAG_LOCK | CSD_TYPE_SYNC,
		.func = func,
		.info = info,
	};
	int err;

	lockdep_assert_irqs_enabled();
	preempt_disable();
	err = generic_exec_single(cpu, &csd);
	csd_lock_wait(&csd);
	preempt_enable();
	return err;
}
