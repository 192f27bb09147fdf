// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <trace_fail.h>

#include "machines.h"
#include "observer.h"
#include "op_log.h"

#define OPS_PER_PROGRESS 65536

const struct machine *loaded_machines[NR_REPLAY_MACHINES];
volatile struct machine_call machine_call;

const char *replay_load_machine(enum replay_variant variant, const char *path)
{
	static const struct machine_interface ours = MACHINE_INTERFACE;
	void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	const struct machine *machine = module ? dlsym(module, "schedlab_machine") : NULL;

	if (!machine)
		return dlerror();
	if (strcmp(machine->interface.names, ours.names) != 0 ||
	    memcmp(machine->interface.sizes, ours.sizes, sizeof(ours.sizes)) != 0)
		return "its counters, mechanisms or operations are not those of this build";
	loaded_machines[variant] = machine;
	return NULL;
}

static const struct machine *enter(const struct machines *machines, enum replay_variant variant)
{
	machine_call.variant = variant;
	machine_call.running = true;
	return machines->booted[variant];
}

static void leave(void)
{
	machine_call.running = false;
}

void machines_out_of_memory(struct machines *machines)
{
	machines->result->status = REPLAY_ERROR;
	trace_fail(&machines->result->error, 0, HINT_MEMORY, "out of memory");
}

void machines_refuse(struct machines *machines, uint64_t line, const char *what, uint32_t limit)
{
	machines->result->status = REPLAY_ERROR;
	trace_fail(&machines->result->error, line,
		   "Record for a shorter time, with the events that end them as well.",
		   "more than the limit of %" PRIu32 " %s", limit, what);
}

static void record_failure(struct machines *machines, enum replay_variant variant)
{
	const struct env_violation *found = machines->booted[variant]->violation();
	struct replay_result *result = machines->result;
	struct replay_violation *violation = &result->violation;

	if (strcmp(found->invariant, MACHINE_OUT_OF_MEMORY) == 0) {
		machines_out_of_memory(machines);
		return;
	}
	result->status = REPLAY_VIOLATION;
	violation->variant = variant;
	violation->line = machines->line;
	violation->operation = result->input.operations;
	snprintf(violation->invariant, sizeof(violation->invariant), "%s", found->invariant);
	snprintf(violation->detail, sizeof(violation->detail), "%s", found->detail);
}

bool machines_boot(struct machines *machines, uint32_t nr_cpus)
{
	struct replay_observer *observer = machines->options->observer;

	if (observer)
		observer->boot(observer, nr_cpus);
	if (machines->options->op_log)
		op_log_write_boot(machines->options->op_log, nr_cpus);
	for (int v = 0; v < NR_REPLAY_MACHINES && loaded_machines[v] && machines_running(machines);
	     v++) {
		struct replay_options options = *machines->options;

		if (v == REPLAY_BASELINE)
			options.features_off = 0;
		if (v == REPLAY_BEFORE) {
			options.verify = false;
			options.observer = NULL;
		}
		machines->booted[v] = loaded_machines[v];
		if (!enter(machines, v)->boot(v, nr_cpus, &options))
			record_failure(machines, v);
	}
	leave();
	return machines_running(machines);
}

void machines_halt(struct machines *machines)
{
	struct replay_observer *observer = machines->options->observer;

	if (!machines->booted[0])
		return;
	if (machines->options->op_log)
		op_log_write_halt(machines->options->op_log, machines->last_time);
	for (int v = 0; v < NR_REPLAY_MACHINES && machines->booted[v]; v++) {
		const struct machine *machine = enter(machines, v);
		uint64_t widened;

		if (machines_running(machines) && !machine->finish(machines->last_time))
			record_failure(machines, v);
		widened = machine->halt(&machines->result->variants[v]);
		if (v == REPLAY_BASELINE)
			machines->widened_affinities += widened;
		machines->booted[v] = NULL;
	}
	leave();
	if (observer)
		observer->halt(observer);
}

static void note_subsystems(bool *has_events, const struct op *op)
{
	switch (op->type) {
	case OP_SCHEDULE:
		has_events[REPLAY_CID] = true;
		has_events[REPLAY_TIMER] |= op->schedule.slice_end != OP_NO_SLICE;
		break;
	case OP_ENQUEUE:
	case OP_DEQUEUE:
		has_events[REPLAY_TIMER] |= op->queue.slice_end != OP_NO_SLICE;
		break;
	case OP_INTERRUPT:
		has_events[REPLAY_CID] |= op->interrupt.schedule != NULL;
		has_events[REPLAY_TIMER] = true;
		break;
	case OP_TIMER_START:
		has_events[REPLAY_TIMER] = true;
		break;
	case OP_FLUSH:
		has_events[REPLAY_TLB] = true;
		break;
	default:
		break;
	}
}

static void note_op(struct machines *machines, const struct op *op)
{
	struct replay_result *result = machines->result;

	if (!result->input.operations++ || op->time < machines->first_time)
		machines->first_time = op->time;
	if (op->time > machines->last_time)
		machines->last_time = op->time;
	machine_call.operation = result->input.operations;
	machine_call.line = machines->line = op->line;
	machines->forks += op->type == OP_FORK;
	if (machines->options->observer && op->type == OP_FORK)
		machines->options->observer->fork(machines->options->observer, &op->fork);
	if (machines->options->op_log)
		op_log_write_op(machines->options->op_log, op);
	if (!op->uncounted && !op->excluded)
		note_subsystems(result->has_events, op);
	if (machines->options->progress && result->input.operations % OPS_PER_PROGRESS == 0)
		machines->options->progress(result->input.operations);
}

bool machines_execute(struct machines *machines, const struct op *op)
{
	if (!machines_running(machines))
		return false;

	note_op(machines, op);
	for (int v = 0; v < NR_REPLAY_MACHINES && machines->booted[v]; v++) {
		if (!enter(machines, v)->execute(op)) {
			record_failure(machines, v);
			break;
		}
	}
	leave();
	return machines_running(machines);
}
