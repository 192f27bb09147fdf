// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace reader: whatever the bytes, it keeps the promises of its two headers.
 * The targets trace, tool_text and trace_dat differ in their corpora. A trace.dat
 * is read in a child process, which gives libFuzzer no coverage and may die:
 * that target checks that the parent then ends in time, with an error.
 */
#include <pthread.h>
#include <string.h>

#include <trace_reader.h>

#include "fuzz.h"

#ifndef FUZZ_TRACE_DAT
#define FUZZ_TRACE_DAT 0
#endif

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

static void leave_findings_to_parent(void)
{
	if (__sanitizer_set_death_callback)
		__sanitizer_set_death_callback(NULL);
}

static __attribute__((constructor)) void prepare_for_children(void)
{
	pthread_atfork(NULL, NULL, leave_findings_to_parent);
}

static bool starts_with(const uint8_t *data, size_t size, const char *magic)
{
	return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

/* Forking is too slow for the targets of text, and perf is not ours to fuzz. */
static bool is_for_this_target(const uint8_t *data, size_t size)
{
	return starts_with(data, size, "\027\010Dtracing") == FUZZ_TRACE_DAT &&
	       !starts_with(data, size, "PERFILE2") && !starts_with(data, size, "2ELIFREP");
}

static void check_text(const char *text)
{
	fuzz_require(text && strlen(text) <= TRACE_MAX_LINE && !strchr(text, '\n'));
}

static void check_tid(int32_t tid)
{
	fuzz_require(tid >= 0 && tid <= TRACE_MAX_TID);
}

static void check_task(const struct trace_task *task)
{
	check_text(task->comm);
	check_tid(task->tid);
}

static void check_cpu(uint32_t cpu, const struct trace_summary *summary)
{
	fuzz_require(cpu < TRACE_MAX_CPUS && (int32_t)cpu <= summary->highest_cpu);
}

static void check_cpuset(const struct trace_cpuset *set)
{
	fuzz_require(set->nr_words <= TRACE_MAX_CPUS / 64);
	fuzz_require(!set->nr_words || set->words[set->nr_words - 1]);
}

static void check_fields(const struct trace_event *event, const struct trace_summary *summary)
{
	switch (event->type) {
	case TRACE_LOSS:
		fuzz_require(event->loss.count >= TRACE_UNKNOWN && !event->tid);
		break;
	case TRACE_SCHED_SWITCH:
		check_task(&event->sched_switch.prev);
		check_task(&event->sched_switch.next);
		fuzz_require(event->sched_switch.prev_state <= TRACE_TASK_DEAD);
		break;
	case TRACE_SCHED_WAKING:
	case TRACE_SCHED_WAKEUP:
	case TRACE_SCHED_WAKEUP_NEW:
		check_task(&event->wakeup.task);
		check_cpu(event->wakeup.target_cpu, summary);
		break;
	case TRACE_SCHED_MIGRATE_TASK:
		check_task(&event->migrate.task);
		check_cpu(event->migrate.orig_cpu, summary);
		check_cpu(event->migrate.dest_cpu, summary);
		break;
	case TRACE_SCHED_PROCESS_FORK:
		check_task(&event->fork.parent);
		check_task(&event->fork.child);
		break;
	case TRACE_SCHED_PROCESS_EXEC:
		check_text(event->exec.filename);
		check_tid(event->exec.tid);
		check_tid(event->exec.old_tid);
		break;
	case TRACE_SCHED_PROCESS_EXIT:
		check_task(&event->exit);
		break;
	case TRACE_TASK_NEWTASK:
		check_task(&event->newtask.task);
		break;
	case TRACE_RSEQ_UPDATE:
		fuzz_require(event->rseq.mm_cid >= TRACE_UNKNOWN);
		fuzz_require(event->rseq.mm_cid < TRACE_MAX_CPUS);
		break;
	case TRACE_HRTIMER_REARM:
		fuzz_require(event->rearm.next_event >= 0);
		break;
	case TRACE_HRTIMER_SETUP:
	case TRACE_HRTIMER_START:
	case TRACE_HRTIMER_START_EXPIRED:
	case TRACE_HRTIMER_CANCEL:
	case TRACE_HRTIMER_EXPIRE_ENTRY:
	case TRACE_HRTIMER_EXPIRE_EXIT:
		check_text(event->hrtimer.function);
		fuzz_require(event->hrtimer.mode >= TRACE_UNKNOWN);
		fuzz_require(event->hrtimer.was_armed >= TRACE_UNKNOWN);
		fuzz_require(event->hrtimer.was_armed <= 1);
		break;
	case TRACE_LOCAL_TIMER_ENTRY:
	case TRACE_LOCAL_TIMER_EXIT:
	case TRACE_SOFTIRQ_ENTRY:
		break;
	case TRACE_TLB_FLUSH:
		fuzz_require(event->tlb_flush.pages >= TRACE_TLB_FLUSH_ALL);
		break;
	case TRACE_FLUSH_CALL:
		fuzz_require(event->flush_call.pages >= TRACE_TLB_FLUSH_ALL);
		break;
	case TRACE_IPI_SEND_CPU:
	case TRACE_IPI_SEND_CPUMASK:
		check_cpuset(&event->ipi.targets);
		check_text(event->ipi.callsite);
		check_text(event->ipi.callback);
		break;
	case TRACE_CSD_QUEUE_CPU:
	case TRACE_CSD_FUNCTION_ENTRY:
	case TRACE_CSD_FUNCTION_EXIT:
		check_text(event->csd.function);
		check_text(event->csd.callsite);
		check_cpu(event->csd.target_cpu, summary);
		break;
	case TRACE_AFFINITY:
		check_tid(event->affinity.tid);
		check_cpuset(&event->affinity.allowed);
		break;
	}
}

static void check_event(const struct trace_event *event, const struct trace_summary *summary)
{
	fuzz_require(event->type <= TRACE_AFFINITY);
	fuzz_require(event->cpu < TRACE_MAX_CPUS && event->time_ns >= 0);
	check_tid(event->tid);
	if (event->tgid != TRACE_UNKNOWN)
		check_tid(event->tgid);
	if (event->type != TRACE_LOSS) {
		check_cpu(event->cpu, summary);
		fuzz_require(summary->first_time_ns <= event->time_ns);
		fuzz_require(event->time_ns <= summary->last_time_ns);
	}
	check_fields(event, summary);
}

static void check_summary(const struct trace_summary *summary, uint64_t decoded)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < summary->nr_counts; i++) {
		size_t length = strlen(summary->counts[i].name);

		fuzz_require(length && length <= TRACE_MAX_EVENT_NAME_LEN);
		sum += summary->counts[i].count;
	}
	fuzz_require(sum && sum == summary->events && decoded <= sum);
	fuzz_require(summary->declared_cpus <= TRACE_MAX_CPUS);
	fuzz_require(summary->overwritten_events <= summary->lost_events);
	fuzz_require(!summary->unreadable_lines == !summary->first_unreadable_line);
	for (const char *c = summary->first_unreadable_text; *c; c++)
		fuzz_require(*c >= ' ' && *c <= '~');
}

static void check_error(const struct trace_error *error)
{
	fuzz_require(!strcmp(error->file, "input"));
	fuzz_require(*error->cause && error->hint && *error->hint);
	check_text(error->cause);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint64_t decoded = 0, line = 0, sequence = 0;
	struct trace_reader *reader;
	struct trace_event event;

	if (!is_for_this_target(data, size))
		return 0;
	reader = trace_open_memory("input", data, size);
	fuzz_require(reader);
	while (trace_next(reader, &event)) {
		fuzz_require(event.line >= line || trace_summary(reader)->reordered);
		fuzz_require(event.sequence == ++sequence);
		line = event.line;
		decoded += event.type != TRACE_LOSS;
		check_event(&event, trace_summary(reader));
	}
	fuzz_require(!trace_next(reader, &event));

	if (trace_error(reader))
		check_error(trace_error(reader));
	else
		check_summary(trace_summary(reader), decoded);
	trace_close(reader);
	return 0;
}
