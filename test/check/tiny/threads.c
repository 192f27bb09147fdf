// SPDX-License-Identifier: GPL-2.0-only
#include "threads.h"

static const thread_fn *functions;
static bool started[NR_CPUS];

const struct check_op *const no_kernel_ops[] = { NULL };

void threads_boot(const thread_fn *threads)
{
	model_boot();
	functions = threads;
}

/* Owed, so that the machine is at rest only once every thread has ended. */
static __unhooked enum op_chance thread_enabled(unsigned int arg)
{
	return started[check_this_cpu()] ? OP_NO : OP_MUST;
}

static __unhooked void run_thread(unsigned int arg)
{
	started[check_this_cpu()] = true;
	functions[check_this_cpu()]();
}

const struct check_op op_thread = {
	.name = "thread",
	.kind = OP_TASK,
	.enabled = thread_enabled,
	.run = run_thread,
};
