// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rt-app reader, and the workload that it yields on machines with the validators
 * on. Any text is refused with a reason, or runs with no rule broken.
 */
#include <string.h>

#include <replay.h>
#include <rtapp_run.h>

#include "fuzz.h"

/* Small, so that an input takes milliseconds. */
#define MAX_CPUS    5
#define MAX_EVENTS  3000
#define MAX_THREADS 64

static void check_error(const struct trace_error *error, size_t size)
{
	fuzz_require(*error->cause && error->hint && error->line <= size + 1);
}

static void check_threads(const struct rtapp_run *run, int64_t span_ns)
{
	int64_t total_ns = 0;

	fuzz_require(run->nr_threads >= run->rtapp->nr_instances);
	fuzz_require(run->duration_ns == RTAPP_FOREVER || span_ns <= run->duration_ns);
	for (uint32_t i = 0; i < run->nr_threads; i++) {
		const struct rtapp_thread_result *thread = &run->threads[i];

		fuzz_require(thread->run_ns >= 0 && thread->run_ns <= span_ns);
		fuzz_require(thread->task->loops == RTAPP_FOREVER ||
			     thread->passes <= (uint64_t)thread->task->loops);
		total_ns += thread->run_ns;
	}
	fuzz_require(total_ns <= span_ns * run->cpus);
}

static void simulate(const struct rtapp *rtapp, size_t size)
{
	const struct replay_options options = { .verify = true, .cpus = 1 + size % MAX_CPUS };
	struct rtapp_run run = {
		.rtapp = rtapp,
		.cpus = options.cpus,
		.duration_ns = rtapp->duration_ns,
		.max_events = MAX_EVENTS,
	};
	struct replay_result result;

	if (replay_workload(rtapp_generate, &run, &options, &result) == REPLAY_VIOLATION)
		fuzz_fail(result.violation.invariant, result.violation.detail);
	if (run.error.hint)
		check_error(&run.error, size);
	else
		check_threads(&run, result.input.span_ns);
	replay_release(&result);
	free(run.threads);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct trace_error error = { 0 };
	char *text = calloc(size + 1, 1);
	struct rtapp rtapp;

	fuzz_require(text);
	if (!rtapp_parse(&rtapp, size ? memcpy(text, data, size) : text, size, &error))
		check_error(&error, size);
	else if (rtapp.nr_instances <= MAX_THREADS)
		simulate(&rtapp, size);
	rtapp_release(&rtapp);
	return 0;
}
