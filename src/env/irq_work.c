// SPDX-License-Identifier: GPL-2.0-only
/* Follows irq_work_queue(), irq_work_single() and irq_work_sync() of Linux 6.12. */
#include <linux/container_of.h>
#include <linux/irq_work.h>
#include <linux/llist.h>
#include <linux/percpu.h>

#include <entry.h>

#define IRQ_WORK_PENDING 0x1
#define IRQ_WORK_BUSY	 0x2

static DEFINE_PER_CPU(struct llist_head, raised_list);

bool irq_work_queue(struct irq_work *work)
{
	if (atomic_fetch_or(IRQ_WORK_PENDING | IRQ_WORK_BUSY, &work->flags) & IRQ_WORK_PENDING)
		return false;

	preempt_disable();
	if (llist_add(&work->node, this_cpu_ptr(&raised_list)))
		layer_raise_irq(smp_processor_id(), IRQ_WORK_VECTOR);
	preempt_enable();
	return true;
}

void irq_work_run(void)
{
	struct llist_node *node = llist_del_all_fifo(this_cpu_ptr(&raised_list));

	while (node) {
		struct irq_work *work = container_of(node, struct irq_work, node);
		int busy = IRQ_WORK_BUSY;

		/* Once it is not pending, the node may be queued elsewhere. */
		node = node->next;
		atomic_fetch_andnot(IRQ_WORK_PENDING, &work->flags);
		work->func(work);
		/* It stays busy if it was queued again meanwhile. */
		try_cmpxchg(&work->flags.counter, &busy, 0);
	}
}

void irq_work_sync(struct irq_work *work)
{
	might_sleep();
	while (smp_load_acquire(&work->flags.counter) & IRQ_WORK_BUSY)
		cpu_relax();
}
