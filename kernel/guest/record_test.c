// SPDX-License-Identifier: GPL-2.0-only
/* The recorder of `schedlab record`, where it may be root. It patches the kernel's text. */
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <command.h>
#include <recorder.h>
#include <tracefs.h>

#include "lib/controls.h"
#include "lib/pipes.h"
#include "lib/support.h"

#define TRACEFS	      "/sys/kernel/tracing"
#define FOREIGN_PROBE "somebody/else"

static struct recorder recorder;

static void check(bool ok)
{
	if (!ok)
		fail("%s", recorder.problem);
}

static void record_round_trips(long trips)
{
	struct echo echo;

	check(recorder_open(&recorder, 1) && recorder_start(&recorder));
	pin(0);
	echo_start(&echo, trips);
	echo_round_trips(&echo, trips);
	echo_finish(&echo);
	check(recorder_stop(&recorder));
}

static void expect_nothing_left(void)
{
	char probes[4096];
	glob_t found;

	if (glob(TRACEFS "/instances/schedlab_record*", 0, NULL, &found) != GLOB_NOMATCH)
		fail("an instance is left");
	read_text(TRACEFS "/kprobe_events", probes, sizeof(probes));
	if (strstr(probes, "schedlab_record"))
		fail("a probe is left");
	if (!strstr(probes, FOREIGN_PROBE))
		fail("somebody else's probe is gone");
}

static void records_and_cleans_up(void)
{
	const char *const events[] = { " sched_switch: ", " task_newtask: ", " ce_program: " };
	char *text = NULL;
	size_t size;
	FILE *memory = open_memstream(&text, &size);

	tap_begin("a recording has tracepoints and probes, and leaves nothing");
	check(recorder_open(&recorder, 1) && recorder_start(&recorder));
	if (!fork())
		_exit(usleep(20000));
	wait_for_child(ANY_CHILD);
	check(recorder_stop(&recorder) && recorder_copy(&recorder, memory));
	recorder_close(&recorder);
	fclose(memory);
	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		if (!strstr(text, events[i]))
			fail("the trace has no%s", events[i]);
	}
	if (!recorder.events || recorder.lost)
		fail("the counts of events are wrong");
	free(text);
	expect_nothing_left();
	tap_pass();
}

static void reports_losses(void)
{
	tap_begin("a buffer that overflows is reported");
	record_round_trips(5000);
	recorder_close(&recorder);
	if (!recorder.lost)
		fail("no loss in %llu events", (unsigned long long)recorder.events);
	tap_pass();
}

static void refuses_too_much_memory(void)
{
	tap_begin("buffers beyond the memory are refused");
	if (recorder_open(&recorder, RECORDER_MAX_BUFFER_MB))
		fail("they were not");
	recorder_close(&recorder);
	expect_nothing_left();
	tap_pass();
}

static void cleans_up_after_a_kill(void)
{
	struct recorder second;

	tap_begin("the next recorder removes what a killed one left, but spares a live one");
	if (!fork()) {
		record_round_trips(1);
		raise(SIGKILL);
	}
	wait_for_child(ANY_CHILD);
	check(recorder_open(&recorder, 1));
	if (!fork()) {
		bool opened = recorder_open(&second, 1);

		recorder_close(&second);
		_exit(!opened);
	}
	if (wait_for_child(ANY_CHILD))
		fail("two recorders cannot run at once");
	check(recorder_start(&recorder));
	recorder_close(&recorder);
	expect_nothing_left();
	tap_pass();
}

static void passes_signals_on(char *self)
{
	tap_begin("a signal ends the command and not the recorder");
	command_hold_signals();
	if (command_run((char *[]){ self, "signal-parent", NULL }, STDOUT_FILENO) != 128 + SIGTERM)
		fail("the command did not die of it");
	if (command_run((char *[]){ "/absent", NULL }, STDOUT_FILENO) >= 0)
		fail("a missing command counts as run");
	tap_pass();
}

int main(int argc, char **argv)
{
	int root = tracefs_open();

	if (argc > 1) {
		kill(getppid(), SIGTERM);
		return sleep(60) != 0;
	}
	tap_plan(5);
	need(tracefs_write(root, "kprobe_events", "p:" FOREIGN_PROBE " hrtimer_cancel\n"), "probe");
	records_and_cleans_up();
	reports_losses();
	refuses_too_much_memory();
	cleans_up_after_a_kill();
	passes_signals_on(argv[0]);
	need(tracefs_write(root, "kprobe_events", "-:" FOREIGN_PROBE "\n"), "remove the probe");
	return 0;
}
