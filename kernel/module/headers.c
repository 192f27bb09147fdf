// SPDX-License-Identifier: GPL-2.0-only
/* Modules see only part of some headers that the series change. The rest must still compile. */
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched/mm.h>
#include <linux/tick.h>

#include <asm/tlbflush.h>

MODULE_DESCRIPTION("Compiles the headers that schedlab's series change");
MODULE_LICENSE("GPL");
