// SPDX-License-Identifier: GPL-2.0-only
/*
 * The engine of `schedlab record`. Usage: record TRACE_FD REPORT_FD BUFFER_MB COMMAND...
 *
 * The trace goes to TRACE_FD, and one message to REPORT_FD: {"answer": ...} or
 * {"error": ...}. The standard streams are the command's. A BUFFER_MB of 0 is the default.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <command.h>
#include <recorder.h>

#include "message.h"

enum {
	ARG_TRACE_FD = 1,
	ARG_REPORT_FD,
	ARG_BUFFER_MB,
	ARG_COMMAND,
};

static bool record(struct recorder *recorder, char **argv, FILE *trace, int *exit_code)
{
	if (!recorder_open(recorder, strtoull(argv[ARG_BUFFER_MB], NULL, 10)) ||
	    !recorder_start(recorder))
		return false;
	*exit_code = command_run(argv + ARG_COMMAND, STDOUT_FILENO);
	if (*exit_code < 0) {
		snprintf(recorder->problem, sizeof(recorder->problem), "cannot run %s: %s",
			 argv[ARG_COMMAND], strerror(errno));
		return false;
	}
	return recorder_stop(recorder) && recorder_copy(recorder, trace);
}

static void describe_recording(struct json_object *json, const struct recorder *recorder,
			       int exit_code)
{
	struct json_object *missing;
	uid_t uid;
	gid_t gid;

	add_count(json, "exit_code", exit_code);
	add_count(json, "cpus", recorder->cpus);
	add_count(json, "buffer_mb", recorder->buffer_mb);
	add_count(json, "events", recorder->events);
	add_count(json, "lost_events", recorder->lost);
	missing = add_object(json, "missing");
	for (size_t i = 0; i < nr_record_sources; i++) {
		if (recorder_lacks(recorder, i))
			add_text(missing, record_sources[i].name, record_sources[i].without);
	}
	if (sudo_user(&uid, &gid)) {
		struct json_object *user = add_list(json, "sudo_user");

		add_count(user, NULL, uid);
		add_count(user, NULL, gid);
	}
}

static void describe_failure(struct json_object *json, const struct recorder *recorder)
{
	add_text(json, "cause", recorder->problem);
	add_text(json, "hint", recorder->hint);
}

int main(int argc, char **argv)
{
	struct json_object *message;
	struct recorder recorder;
	FILE *trace, *report;
	int exit_code;
	bool recorded;

	if (argc <= ARG_COMMAND) {
		fputs("This is the engine of: schedlab record\n", stderr);
		return EXIT_FAILURE;
	}
	trace = private_stream(argv[ARG_TRACE_FD], "w");
	report = private_stream(argv[ARG_REPORT_FD], "w");
	/* Every block is large, and a write that fails then does so in recorder_copy(). */
	setbuf(trace, NULL);

	command_hold_signals();
	recorded = record(&recorder, argv, trace, &exit_code);
	recorder_close(&recorder);

	message = message_new();
	if (recorded)
		describe_recording(add_object(message, "answer"), &recorder, exit_code);
	else
		describe_failure(add_object(message, "error"), &recorder);
	message_send(report, message);
	return EXIT_SUCCESS;
}
