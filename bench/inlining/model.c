// SPDX-License-Identifier: GPL-2.0-only
#include "arch.h"
#include "model.h"

void ret_from_fork(void);

struct model_cpu model_cpu;
struct model_keys model_keys;

static struct model_mm mms[2];
static struct model_task tasks[2];
static const char *slow_path_taken;

void model_fork(void (*function)(struct model_task *prev), unsigned long *stack_end)
{
	unsigned long *frame = stack_end - FRAME_WORDS;

	for (unsigned int i = 0; i < ARRAY_SIZE(tasks); i++) {
		tasks[i] = (struct model_task){
			.on_cpu = i == 0,
			.mm = &mms[i],
			.active_mm = &mms[i],
			.peer = &tasks[!i],
		};
	}
	model_cpu = (struct model_cpu){ .rq.curr = &tasks[0], .loaded_mm = &mms[0] };

	frame[FRAME_FUNCTION] = (unsigned long)function;
	frame[FRAME_RETURN] = (unsigned long)ret_from_fork;
	tasks[1].sp = frame;
}

const char *model_check(unsigned long operations)
{
	if (slow_path_taken)
		return slow_path_taken;
	/* A second task that has the last turn switches once more, untimed. */
	if (model_cpu.rq.nr_switches != operations + operations % 2)
		return "it did not make every switch";
	if (model_cpu.rq.curr != &tasks[0] || model_cpu.loaded_mm != tasks[0].mm)
		return "the first task is not back on the CPU";
	if (!tasks[0].on_cpu || tasks[1].on_cpu)
		return "the tail did not release the task that left";
	if (model_cpu.rq.lock || model_cpu.irqs_disabled || model_cpu.preempt_count)
		return "the tail did not unlock the runqueue";
	return NULL;
}

void model_spin_lock(int *lock)
{
	model_cpu.preempt_count++;
	/* With one CPU, nobody would ever release it. */
	if (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
		model_slow_path("queued_spin_lock_slowpath", lock);
}

void model_switch_mm(struct model_mm *mm)
{
	model_cpu.loaded_mm = mm;
}

void model_slow_path(const char *name, const void *argument)
{
	slow_path_taken = name;
}
