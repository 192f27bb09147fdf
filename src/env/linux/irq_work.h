/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_IRQ_WORK_H
#define _ENV_LINUX_IRQ_WORK_H

#include <linux/irq_work_types.h>

#define IRQ_WORK_INIT_HARD(fn) ((struct irq_work){ .func = (fn) })

/* Run @work from a self-interrupt. Returns false if it was already pending. */
bool irq_work_queue(struct irq_work *work);
void irq_work_sync(struct irq_work *work);

/* The interrupt's handler. */
void irq_work_run(void);

#endif /* _ENV_LINUX_IRQ_WORK_H */
