// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <command.h>
#include <recorder.h>
#include <report_file.h>
#include <report_json.h>

#include "commands.h"
#include "external.h"

#define DEFAULT_OUTPUT "trace.txt"

enum {
	OPT_BUFFER = 256,
	OPT_JSON,
};

static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "buffer", required_argument, NULL, OPT_BUFFER },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

struct session {
	struct report_file file;
	uint64_t buffer_mb;
	bool json;
	char **command;
	struct recorder recorder;
	int exit_code;
};

static int print_help(void)
{
	puts("Example: sudo schedlab record -- make -j8 && schedlab sim " DEFAULT_OUTPUT "\n"
	     "         schedlab record --qemu --series none --hrtick -- ./static-program\n"
	     "\n"
	     "Usage: schedlab record [OPTION...] -- COMMAND [ARGUMENT...]\n"
	     "\n"
	     "Traces the whole machine while COMMAND runs, with the events that schedlab sim\n"
	     "wants. It needs root. Under sudo, COMMAND runs as you, and the trace is yours.\n"
	     "\n"
	     "  -o, --output FILE  by default " DEFAULT_OUTPUT "; - is stdout\n"
	     "  --buffer MB        for each CPU; by default they share an eighth of the free\n"
	     "                     memory, with at most 128 MB each\n"
	     "  --qemu             record in a guest; see: schedlab record --qemu --help\n"
	     "  --json             print one JSON object\n"
	     "\n"
	     "Exit codes: 1 if COMMAND failed and 3 if events were lost; the trace is kept.");
	return STATUS_OK;
}

/* `schedlab kernel record` takes the same options, and those of a guest. */
static int record_in_guest(int argc, char **argv, int option)
{
	char **words = report_need(calloc(argc + 1, sizeof(*words)));
	int count = 0, status;

	words[count++] = "kernel";
	for (int i = 0; i < argc; i++) {
		if (i != option)
			words[count++] = argv[i];
	}
	status = external_exec(words);
	free(words);
	return status;
}

static int find_qemu_option(int argc, char **argv)
{
	for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
		if (!strcmp(argv[i], "--qemu"))
			return i;
	}
	return 0;
}

static bool report_recorder(const struct recorder *recorder)
{
	report_error(recorder->hint, "%s", recorder->problem);
	return false;
}

static bool record(struct session *session)
{
	bool stdout_taken = session->json || session->file.is_stdout;
	struct recorder *recorder = &session->recorder;

	if (!recorder_open(recorder, session->buffer_mb) || !recorder_start(recorder))
		return report_recorder(recorder);

	session->exit_code = command_run(session->command,
					 stdout_taken ? STDERR_FILENO : STDOUT_FILENO);
	if (session->exit_code < 0) {
		report_error(NULL, "cannot run %s: %s", session->command[0], strerror(errno));
		return false;
	}

	if (!recorder_stop(recorder))
		return report_recorder(recorder);
	report_progress("writing %" PRIu64 " events", recorder->events);
	if (!recorder_copy(recorder, session->file.stream))
		return report_recorder(recorder);
	report_progress_end();
	return true;
}

/* Not every file system has owners, so a failure is no reason to lose the trace. */
static void give_to_sudo_user(const struct report_file *file)
{
	uid_t uid;
	gid_t gid;

	if (file->target && sudo_user(&uid, &gid) && fchown(fileno(file->stream), uid, gid))
		fprintf(stderr, "The trace stays root's: %s.\n", strerror(errno));
}

static void print_text(const struct session *session)
{
	const struct recorder *recorder = &session->recorder;

	for (size_t i = 0; i < nr_record_sources; i++) {
		if (recorder_lacks(recorder, i))
			fprintf(stderr, "This kernel cannot trace %s, so %s.\n",
				record_sources[i].name, record_sources[i].without);
	}
	if (session->exit_code)
		fprintf(stderr, "The command exited with %d.\n", session->exit_code);
	if (recorder->lost)
		fprintf(stderr,
			"The oldest %" PRIu64 " events were lost. Record for less time, or with "
			"more than --buffer %" PRIu64 ".\n",
			recorder->lost, recorder->buffer_mb);
	fprintf(stderr, "Recorded %" PRIu64 " events on %u CPUs.\n", recorder->events,
		recorder->cpus);
}

static void print_json(const struct session *session)
{
	const struct recorder *recorder = &session->recorder;
	struct json_object *root = report_json_new(), *missing;

	report_json_string(root, "output", session->file.path);
	report_json_count(root, "exit_code", session->exit_code);
	report_json_count(root, "cpus", recorder->cpus);
	report_json_count(root, "buffer_mb", recorder->buffer_mb);
	report_json_count(root, "events", recorder->events);
	report_json_count(root, "lost_events", recorder->lost);
	missing = report_json_object(root, "missing");
	for (size_t i = 0; i < nr_record_sources; i++) {
		if (recorder_lacks(recorder, i))
			report_json_string(missing, record_sources[i].name,
					   record_sources[i].without);
	}
	report_json_print(root);
	json_object_put(root);
}

static int run_session(struct session *session)
{
	bool recorded = false;

	if (report_files_open(&session->file, 1, NULL)) {
		command_hold_signals();
		recorded = record(session);
		recorder_close(&session->recorder);
	}
	if (recorded)
		give_to_sudo_user(&session->file);
	recorded = recorded && report_files_commit(&session->file, 1);
	report_files_close(&session->file, 1);
	if (!recorded)
		return STATUS_BAD_INPUT;

	if (session->json)
		print_json(session);
	else
		print_text(session);
	if (session->exit_code)
		return STATUS_FAILED;
	return session->recorder.lost ? STATUS_INCOMPLETE : STATUS_OK;
}

int cmd_record(int argc, char **argv)
{
	struct session session = { .file = { .option = "--output", .path = DEFAULT_OUTPUT } };
	int option = find_qemu_option(argc, argv);

	if (option)
		return record_in_guest(argc, argv, option);

	while ((option = getopt_long(argc, argv, "+:ho:", long_options, NULL)) != -1) {
		switch (option) {
		case 'o':
			session.file.path = optarg;
			break;
		case OPT_BUFFER:
			if (!report_parse_number("--buffer", optarg, 1, RECORDER_MAX_BUFFER_MB,
						 &session.buffer_mb))
				return STATUS_BAD_INPUT;
			break;
		case OPT_JSON:
			session.json = true;
			break;
		case 'h':
			return print_help();
		default:
			return report_bad_option("record", option, argv);
		}
	}
	if (optind == argc)
		return report_error("For example: schedlab record -- sleep 1",
				    "record needs a command to run");
	if (session.json && !strcmp(session.file.path, "-"))
		return report_error(NULL, "--json and --output - both want standard output");
	session.command = argv + optind;
	return run_session(&session);
}
