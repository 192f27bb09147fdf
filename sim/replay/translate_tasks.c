// SPDX-License-Identifier: GPL-2.0-only
/* Tasks: which of them share an mm, and which one each CPU runs. */
#include <linux/sched.h>
#include <sys/param.h>

#include "observer.h"
#include "translator.h"

/* The live threads of a process whose id the TGID column gave. */
struct thread_group {
	struct table_entry entry; /* keyed by that id */
	struct task *member;
};

void tasks_init(struct translator *tr)
{
	tr->tasks.record_size = sizeof(struct task);
	tr->groups.record_size = sizeof(struct thread_group);
}

static void join_group(struct task *task, struct thread_group *group)
{
	struct task *member = group->member ?: task;

	task->group = group;
	task->next_thread = member;
	task->prev_thread = group->member ? member->prev_thread : task;
	task->prev_thread->next_thread = task;
	member->prev_thread = task;
	group->member = task;
}

static void leave_group(struct translator *tr, struct task *task)
{
	struct thread_group *group = task->group;

	if (!group)
		return;
	task->group = NULL;
	task->prev_thread->next_thread = task->next_thread;
	task->next_thread->prev_thread = task->prev_thread;
	group->member = task->next_thread;
	if (group->member == task)
		table_remove(&tr->groups, &group->entry);
}

static struct thread_group *find_group(struct translator *tr, int32_t tid)
{
	int32_t tgid = lookahead_hint(&tr->ahead, tid)->tgid;

	return tgid == TRACE_UNKNOWN ? NULL : table_find(&tr->groups, tgid);
}

static void file_by_tgid(struct translator *tr, struct task *task, int32_t tid)
{
	int32_t tgid = lookahead_hint(&tr->ahead, tid)->tgid;
	struct thread_group *group;

	if (tgid == TRACE_UNKNOWN)
		return;
	group = table_find(&tr->groups, tgid) ?: table_add(&tr->groups, tgid);
	if (group)
		join_group(task, group);
	else
		machines_out_of_memory(tr->machines);
}

static void name_task(struct translator *tr, const struct task *task, const char *comm)
{
	struct replay_observer *observer = tr->machines->options->observer;

	if (observer && task && machines_running(tr->machines))
		observer->name(observer, task_number(task), (int32_t)task->entry.key, comm);
}

static struct task *add_task(struct translator *tr, int32_t tid)
{
	uint32_t limit = MIN(REPLAY_MAX_TASKS, REPLAY_MAX_TASK_CPUS / tr->nr_cpus);
	struct task *task;

	if (table_is_full(&tr->tasks, limit)) {
		machines_refuse(tr->machines, tr->line, "live tasks on this many CPUs", limit);
		return NULL;
	}
	task = table_add(&tr->tasks, tid);
	if (!task)
		machines_out_of_memory(tr->machines);
	return task;
}

/* Returns NULL, which callers take for the idle task, once a limit has ended the replay. */
static struct task *create_task(struct translator *tr, struct cpu *cpu, int32_t tid,
				const struct task *parent, enum op_fork_kind kind, bool adopted)
{
	struct task *task = add_task(tr, tid);
	struct op op = make_op(tr, cpu, OP_FORK);

	if (!task)
		return NULL;
	task->running_on = task->last_cpu = NO_CPU;
	task->fair.slice = eevdf_base_slice(tr->nr_cpus);
	task->fair.is_new = !adopted;
	task->has_mm = kind != OP_FORK_KTHREAD;
	if (task->has_mm)
		file_by_tgid(tr, task, tid);

	op.uncounted = adopted;
	op.fork = (struct op_fork){ task_number(task), task_number(parent), kind,
				    adopted ? "" : NULL };
	emit(tr, &op);
	name_task(tr, task, NULL);
	return task;
}

/* There are no clone flags for @tid. @parent is NULL if its fork is not in the trace either. */
static struct task *guess_task(struct translator *tr, struct cpu *cpu, int32_t tid,
			       const struct task *parent)
{
	const struct task_hint *hint = lookahead_hint(&tr->ahead, tid);
	const struct thread_group *group = find_group(tr, tid);
	struct task *task;

	if (hint->kthread_name && !hint->runs_user_code) {
		tr->found.by_name++;
		return create_task(tr, cpu, tid, parent, OP_FORK_KTHREAD, !parent);
	}
	if (hint->tgid == TRACE_UNKNOWN)
		tr->found.own_mm++;
	else
		tr->found.by_tgid++;
	if (group)
		return create_task(tr, cpu, tid, group->member, OP_FORK_THREAD, !parent);
	task = create_task(tr, cpu, tid, parent, OP_FORK_PROCESS, !parent);
	if (task)
		task->mm_is_guessed = hint->tgid == TRACE_UNKNOWN;
	return task;
}

/* Returns NULL for the idle task. */
static struct task *get_task(struct translator *tr, struct cpu *cpu, int32_t tid)
{
	if (!tid)
		return NULL;
	return table_find(&tr->tasks, tid) ?: guess_task(tr, cpu, tid, NULL);
}

static void set_running(struct cpu *cpu, struct task *task)
{
	if (cpu->task)
		cpu->task->running_on = NO_CPU;
	if (task)
		task->running_on = cpu->id;
	cpu->task = task;
	cpu->task_known = true;
}

/* A switch that the trace does not show. */
static void force_switch(struct translator *tr, struct cpu *cpu, struct task *task)
{
	struct op op = make_op(tr, cpu, OP_SCHEDULE);

	settle(tr, cpu);
	op.uncounted = true;
	op.schedule.next = task_number(task);
	emit(tr, &op);
	set_running(cpu, task);
	cpu->slice_end = OP_NO_SLICE;
	if (cpu->fair.curr)
		eevdf_remove(cpu->fair.curr);
}

static void count_resync(struct translator *tr, const struct cpu *cpu)
{
	if (has(tr, TRACE_SCHED_SWITCH))
		gaps_note_resync(&tr->gaps, cpu->id);
	if (!tr->result->input.resyncs++)
		tr->found.resync_line = tr->line;
}

static bool runs_elsewhere(const struct task *task, const struct cpu *cpu)
{
	return task && task->running_on != NO_CPU && task->running_on != cpu->id;
}

static void take_off_its_cpu(struct translator *tr, struct task *task)
{
	struct cpu *other = &tr->cpus[task->running_on];

	force_switch(tr, other, NULL);
	other->task_known = false;
	count_resync(tr, other);
}

void ensure_running(struct translator *tr, struct cpu *cpu, int32_t tid)
{
	struct task *task = get_task(tr, cpu, tid);

	if (task == cpu->task) {
		cpu->task_known = true;
		return;
	}
	if (runs_elsewhere(task, cpu))
		take_off_its_cpu(tr, task);
	else if (cpu->task_known)
		count_resync(tr, cpu);
	force_switch(tr, cpu, task);
}

static void exit_running_task(struct translator *tr, struct cpu *cpu, bool uncounted)
{
	struct op op = make_op(tr, cpu, OP_EXIT);
	struct task *task = cpu->task;

	if (!task || task->exited)
		return;
	op.uncounted = uncounted;
	emit(tr, &op);
	tr->found.exits += task->has_mm && !task->mm_is_guessed && !uncounted && !tr->excluded;
	leave_group(tr, task);
	task->exited = true;
	task->has_mm = false;
}

static void release_task(struct translator *tr, struct cpu *cpu, struct task *task)
{
	struct op op = make_op(tr, cpu, OP_RELEASE);

	op.task = task_number(task);
	emit(tr, &op);
	eevdf_remove(&task->fair);
	table_remove(&tr->tasks, &task->entry);
}

/* A new task takes @tid, so its last holder has ended, even if the trace missed that. */
static void retire_tid(struct translator *tr, struct cpu *cpu, int32_t tid)
{
	struct task *task = table_find(&tr->tasks, tid);
	struct task *running = cpu->task;

	if (!task)
		return;
	if (runs_elsewhere(task, cpu))
		take_off_its_cpu(tr, task);
	if (!task->exited) {
		force_switch(tr, cpu, task);
		exit_running_task(tr, cpu, true);
		force_switch(tr, cpu, running);
	}
	release_task(tr, cpu, task);
}

static void count_run(struct translator *tr, const struct cpu *cpu, struct task *task)
{
	if (!task || !task->has_mm)
		return;
	if (!tr->excluded) {
		tr->found.user_runs++;
		tr->found.guessed_mm_runs += task->mm_is_guessed;
		tr->found.cpu_changes += task->last_cpu != NO_CPU && task->last_cpu != cpu->id;
	}
	task->last_cpu = cpu->id;
}

void translate_switch(struct translator *tr, struct cpu *cpu, const struct event *event)
{
	const struct trace_switch *sw = &event->trace.sched_switch;
	bool preempted = sw->prev_state == TRACE_TASK_RUNNABLE ||
			 sw->prev_state == TRACE_TASK_PREEMPTED;
	struct task *prev = get_task(tr, cpu, sw->prev.tid);
	struct task *next;
	bool dies;

	/* With a clock per CPU, the switch-in elsewhere can come first in the file. */
	if (!runs_elsewhere(prev, cpu))
		ensure_running(tr, cpu, sw->prev.tid);
	else if (cpu->task_known)
		count_resync(tr, cpu);

	next = get_task(tr, cpu, sw->next.tid);
	if (runs_elsewhere(next, cpu))
		take_off_its_cpu(tr, next);

	name_task(tr, prev, sw->prev.comm);
	name_task(tr, next, sw->next.comm);
	dies = prev && prev == cpu->task && prev != next && sw->prev_state == TRACE_TASK_DEAD;
	if (dies && !prev->exited) {
		send_flush(tr, cpu);
		exit_running_task(tr, cpu, false);
	}
	finish_schedule(tr, cpu, event, next, preempted);
	set_running(cpu, next);
	count_run(tr, cpu, next);
	if (dies)
		release_task(tr, cpu, prev);
}

/* Returns false if @child cannot be a new task. */
static bool prepare_fork(struct translator *tr, struct cpu *cpu, int32_t parent, int32_t child)
{
	if (!child || child == parent)
		return false;
	ensure_running(tr, cpu, parent);
	retire_tid(tr, cpu, child);
	return true;
}

/* The child of a vfork() is about to exec, even if the trace does not show that. */
static bool keeps_parents_mm(const struct translator *tr, uint64_t clone_flags)
{
	return (clone_flags & CLONE_VM) &&
	       (!(clone_flags & CLONE_VFORK) || has(tr, TRACE_SCHED_PROCESS_EXEC));
}

void translate_newtask(struct translator *tr, struct cpu *cpu, const struct trace_event *event)
{
	int32_t child = event->newtask.task.tid;
	enum op_fork_kind kind = OP_FORK_PROCESS;

	if (!prepare_fork(tr, cpu, event->tid, child))
		return;
	if (keeps_parents_mm(tr, event->newtask.clone_flags))
		kind = cpu->task && cpu->task->has_mm ? OP_FORK_THREAD : OP_FORK_KTHREAD;
	create_task(tr, cpu, child, cpu->task, kind, false);
	if (cpu->task)
		cpu->task->last_child = child;
}

void translate_fork(struct translator *tr, struct cpu *cpu, const struct trace_fork *fork)
{
	struct task *parent = table_find(&tr->tasks, fork->parent.tid);

	if (parent && parent->last_child == fork->child.tid)
		parent->last_child = 0;
	else if (prepare_fork(tr, cpu, fork->parent.tid, fork->child.tid))
		guess_task(tr, cpu, fork->child.tid, cpu->task);
}

/* It stands in for a fork that was not traced. Only the parent can wake a new task. */
void translate_first_wakeup(struct translator *tr, struct cpu *cpu, const struct trace_event *event)
{
	int32_t child = event->wakeup.task.tid;

	if (has(tr, TRACE_TASK_NEWTASK) || has(tr, TRACE_SCHED_PROCESS_FORK) ||
	    table_find(&tr->tasks, child))
		return;
	settle(tr, cpu);
	if (prepare_fork(tr, cpu, event->tid, child))
		guess_task(tr, cpu, child, cpu->task);
}

void translate_exec(struct translator *tr, struct cpu *cpu, const struct trace_exec *exec)
{
	struct op op = make_op(tr, cpu, OP_EXEC);
	struct task *task = cpu->task;

	/* A thread that execs takes over its leader's id. */
	if (task && exec->tid && exec->tid != exec->old_tid &&
	    task->entry.key == (uint64_t)exec->old_tid) {
		retire_tid(tr, cpu, exec->tid);
		table_set_key(&tr->tasks, &task->entry, exec->tid);
	}
	ensure_running(tr, cpu, exec->tid);
	task = cpu->task;
	if (!task || task->exited)
		return;
	emit(tr, &op);
	task->has_mm = true;
	task->mm_is_guessed = false;
}

void translate_exit(struct translator *tr, struct cpu *cpu, int32_t tid)
{
	ensure_running(tr, cpu, tid);
	exit_running_task(tr, cpu, false);
}

void translate_migrate(struct translator *tr, struct cpu *cpu, const struct trace_migrate *move)
{
	struct task *task = table_find(&tr->tasks, move->task.tid);
	struct op op = make_op(tr, cpu, OP_MIGRATE);

	if (!task || task->running_on != NO_CPU)
		return;
	op.migrate = (struct op_migrate){ task_number(task), move->dest_cpu };
	emit(tr, &op);
	eevdf_migrate(&tr->cpus[move->dest_cpu].fair, &task->fair);
}

void translate_affinity(struct translator *tr, struct cpu *cpu, const struct trace_event *event)
{
	const struct trace_cpuset *allowed = &event->affinity.allowed;
	const struct task *task = get_task(tr, cpu, event->affinity.tid ?: event->tid);
	struct op op = make_op(tr, cpu, OP_AFFINITY);

	if (!task)
		return;
	op.affinity = (struct op_affinity){ task_number(task), allowed->nr_words, allowed->words };
	emit(tr, &op);
	tr->found.affinities++;
}
