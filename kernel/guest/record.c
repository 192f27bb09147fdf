// SPDX-License-Identifier: GPL-2.0-only
/*
 * The guest's side of `schedlab record --qemu`. The trace goes to stdout, and after it one line of
 * JSON about the recording. That also has what the kernel counted outside the trace.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <command.h>
#include <recorder.h>

#include "lib/shootdowns.h"
#include "lib/support.h"
#include "lib/timer_list.h"

#define SYNOPSIS "auto|BUFFER_MB PROGRAM [ARGUMENT...]"

static struct recorder recorder;

static void check(bool ok)
{
	if (ok)
		return;
	recorder_close(&recorder);
	fprintf(stderr, "%s\n%s\n", recorder.problem, recorder.hint ?: "");
	exit(EXIT_USAGE);
}

static void print_summary(int code, const struct timer_list *timers, long long received)
{
	const char *comma = "";

	printf("{\"format_version\": 1, \"exit_code\": %d, \"cpus\": %u, \"buffer_mb\": %" PRIu64
	       ", \"events\": %" PRIu64 ", \"lost_events\": %" PRIu64 ", \"missing\": {",
	       code, recorder.cpus, recorder.buffer_mb, recorder.events, recorder.lost);
	for (size_t i = 0; i < nr_record_sources; i++) {
		if (!recorder_lacks(&recorder, i))
			continue;
		printf("%s\"%s\": \"%s\"", comma, record_sources[i].name,
		       record_sources[i].without);
		comma = ", ";
	}
	printf("}, \"counted\": {\"shootdown_interrupts\": %lld", received);
	for (int i = 0; i < NR_TIMER_COUNTERS; i++) {
		if (timers->counter[i] != NOT_COUNTED)
			printf(", \"%s\": %lld", timer_counter_names[i], timers->counter[i]);
	}
	puts("}}");
}

int main(int argc, char **argv)
{
	struct timer_list start, timers;
	long long received;
	int code;

	if (argc < 3)
		usage(SYNOPSIS);
	command_hold_signals();
	check(recorder_open(&recorder,
			    strcmp(argv[1], "auto") != 0 ? number_argument(argv[1], SYNOPSIS) : 0));

	received = shootdowns();
	timer_list_read(ALL_CPUS, &start);
	check(recorder_start(&recorder));
	code = command_run(argv + 2, STDERR_FILENO);
	need(code >= 0, argv[2]);
	check(recorder_stop(&recorder));
	timer_list_since(&start, ALL_CPUS, &timers);
	received = shootdowns() - received;

	check(recorder_copy(&recorder, stdout));
	recorder_close(&recorder);
	print_summary(code, &timers, received);
	return 0;
}
