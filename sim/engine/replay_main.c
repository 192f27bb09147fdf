// SPDX-License-Identifier: GPL-2.0-only
/*
 * The engine of `schedlab sim`. Usage: replay REQUEST_FD ANSWER_FD
 *
 * It describes itself, and then answers each request. That leaves stdin to the trace, and
 * stdout to a printf() in an edited machine. The member "do" names the request:
 *
 *	open	read the start of a file, to tell a trace from an rt-app workload
 *	load	make a module the machine of a variant
 *	replay	run that file, or a built-in workload; a trace can run only once
 *	again	run the logged operations through the new code, with other mechanisms off
 *
 * An answer is {"answer": ...} or {"error": ...}, and {"progress": ...} may precede it.
 * The requests come from src/schedlab/sim, which has checked their values.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include <op_log.h>
#include <trace_fail.h>

#include "result.h"
#include "sketch.h"
#include "watchdog.h"

#define READ_CHUNK 65536

static struct {
	char *path;
	struct trace_reader *reader;
	bool is_rtapp;
	struct rtapp rtapp;
	FILE *op_log;
} input;

static FILE *answers;

/* An absent member reads as NULL, 0 or false. */
static struct json_object *member(struct json_object *request, const char *key)
{
	return json_object_object_get(request, key);
}

static const char *text_of(struct json_object *request, const char *key)
{
	return json_object_get_string(member(request, key));
}

static uint64_t number_of(struct json_object *request, const char *key)
{
	return json_object_get_uint64(member(request, key));
}

static FILE *scratch_of(struct json_object *request, const char *key)
{
	return member(request, key) ? need(fdopen((int)number_of(request, key), "w+")) : NULL;
}

/* Reads a little past the limit, which rtapp_parse() then refuses. */
static char *read_text(struct trace_reader *reader, size_t *length)
{
	char *text = NULL;
	ssize_t got;

	*length = 0;
	do {
		text = need(realloc(text, *length + READ_CHUNK + 1));
		got = trace_read_bytes(reader, text + *length, READ_CHUNK);
		if (got < 0) {
			free(text);
			return NULL;
		}
		*length += got;
	} while (got && *length <= RTAPP_MAX_BYTES);
	text[*length] = '\0';
	return text;
}

static void do_open(struct json_object *request, struct json_object *answer,
		    struct trace_error *error)
{
	char *text = NULL;
	size_t length;

	input.path = need(strdup(text_of(request, "path")));
	input.reader = need(trace_open(input.path));
	input.is_rtapp = !trace_error(input.reader) && trace_is_json(input.reader);
	if (input.is_rtapp)
		text = read_text(input.reader, &length);

	error->file = trace_name(input.reader);
	if (trace_error(input.reader))
		*error = *trace_error(input.reader);
	else if (text && rtapp_parse(&input.rtapp, text, length, error))
		describe_rtapp(add_object(answer, "rt_app"), &input.rtapp);
}

static void do_load(struct json_object *request, struct json_object *answer,
		    struct trace_error *error)
{
	for (int v = 0; v < NR_REPLAY_MACHINES; v++) {
		if (strcmp(text_of(request, "variant"), variant_names[v]) == 0)
			add_text(answer, "refusal",
				 replay_load_machine(v, text_of(request, "path")));
	}
}

static struct filter_time read_time(struct json_object *json)
{
	return (struct filter_time){
		.given = json,
		.relative = number_of(json, "relative"),
		.ns = (int64_t)number_of(json, "ns"),
	};
}

static const struct filter *read_filter(struct json_object *json)
{
	struct json_object *pids = member(json, "pids"), *comms = member(json, "comms");
	static struct filter filter;

	if (!json)
		return NULL;
	filter.nr_pids = json_object_array_length(pids);
	for (size_t i = 0; i < filter.nr_pids; i++)
		filter.pids[i] = json_object_get_int(json_object_array_get_idx(pids, i));
	filter.nr_comms = json_object_array_length(comms);
	for (size_t i = 0; i < filter.nr_comms; i++)
		filter.comms[i] = json_object_get_string(json_object_array_get_idx(comms, i));
	filter.from = read_time(member(json, "from"));
	filter.to = read_time(member(json, "to"));
	return &filter;
}

static void send_progress(uint64_t operations)
{
	struct json_object *message = message_new();

	add_count(message, "progress", operations);
	message_send(answers, message);
}

static void replay_built_in(struct json_object *request, const struct replay_options *options,
			    struct replay_result *result)
{
	struct workload_run run = {
		.workload = workloads[number_of(request, "workload")],
		.cpus = options->cpus,
		.seed = number_of(request, "seed"),
	};

	replay_workload(workload_generate, &run, options, result);
	replay_add_note(result, REPLAY_ASSUMPTION, "%s", workload_scheduler_assumption);
	replay_add_note(result, REPLAY_ASSUMPTION, "%s", run.workload->assumption);
}

static void replay_rtapp(struct json_object *request, const struct replay_options *options,
			 struct replay_result *result, struct json_object *answer)
{
	struct rtapp_run run = {
		.rtapp = &input.rtapp,
		.cpus = options->cpus,
		.seed = number_of(request, "seed"),
		.duration_ns = (int64_t)number_of(request, "duration_ns") ?:
									    input.rtapp.duration_ns,
		.max_events = RTAPP_MAX_EVENTS,
	};

	replay_workload(rtapp_generate, &run, options, result);
	if (trace_failed(&run.error)) {
		result->status = REPLAY_ERROR;
		result->error = run.error;
	}
	result->error.file = trace_name(input.reader);
	replay_add_note(result, REPLAY_ASSUMPTION, "%s", workload_scheduler_assumption);
	replay_add_note(result, REPLAY_ASSUMPTION, "%s", rtapp_assumption);
	if (result->status != REPLAY_ERROR)
		describe_rtapp_run(add_object(answer, "rt_app"), &run);
	free(run.threads);
}

static void replay_input(struct json_object *request, const struct replay_options *options,
			 struct replay_result *result, struct json_object *answer)
{
	if (!input.reader) {
		replay_built_in(request, options, result);
	} else if (input.is_rtapp) {
		replay_rtapp(request, options, result, answer);
	} else {
		if (number_of(request, "strict"))
			trace_be_strict(input.reader);
		replay_trace(input.reader, options, result);
		result->reader = NULL; /* an error still needs its name */
	}
}

/* An earlier failure has lost its errno, and is nearly always a lack of room. */
static void report_scratch(struct json_object *errors, const char *key, FILE *scratch)
{
	errno = ENOSPC;
	if (scratch && (fflush(scratch) || ferror(scratch)))
		add_count(errors, key, errno);
}

static void do_replay(struct json_object *request, struct json_object *answer,
		      struct trace_error *error)
{
	struct sketch *sketch = number_of(request, "sketch") ? sketch_new() : NULL;
	FILE *span_log = scratch_of(request, "span_log");
	const struct replay_options options = {
		.features_off = number_of(request, "without"),
		.premises = number_of(request, "premises"),
		.verify = number_of(request, "verify"),
		.cpus = number_of(request, "cpus"),
		.filter = read_filter(member(request, "filter")),
		.run_times = number_of(request, "run_times"),
		.progress = send_progress,
		.observer = sketch || span_log ? timeline_new(span_log, sketch) : NULL,
		.op_log = scratch_of(request, "op_log"),
	};
	struct json_object *errors;
	struct replay_result result;

	input.op_log = options.op_log;
	replay_input(request, &options, &result, answer);
	if (result.status == REPLAY_ERROR)
		*error = result.error;
	else
		describe_result(answer, &result, options.filter);
	if (sketch)
		sketch_describe(add_object(answer, "sketch"), sketch);
	errors = add_object(answer, "scratch_errors");
	report_scratch(errors, "span_log", span_log);
	report_scratch(errors, "op_log", input.op_log);

	if (options.observer)
		timeline_free(options.observer);
	if (span_log)
		fclose(span_log);
	sketch_free(sketch);
	replay_release(&result);
}

static void do_again(struct json_object *request, struct json_object *answer,
		     struct trace_error *error)
{
	struct replay_counts counts;

	if (op_log_replay(input.op_log, number_of(request, "without"), &counts))
		describe_counts(add_object(answer, "counts"), &counts);
}

static void serve(struct json_object *request)
{
	static const struct {
		const char *name;
		void (*handle)(struct json_object *request, struct json_object *answer,
			       struct trace_error *error);
	} handlers[] = {
		{ "open", do_open },
		{ "load", do_load },
		{ "replay", do_replay },
		{ "again", do_again },
	};
	struct json_object *message = message_new(), *answer = add_object(message, "answer");
	struct trace_error error = { 0 };

	for (size_t i = 0; i < sizeof(handlers) / sizeof(*handlers); i++) {
		if (strcmp(text_of(request, "do"), handlers[i].name) == 0)
			handlers[i].handle(request, answer, &error);
	}
	if (trace_failed(&error)) {
		json_object_object_del(message, "answer");
		describe_error(add_object(message, "error"), &error);
	}
	message_send(answers, message);
}

int main(int argc, char **argv)
{
	struct json_object *message;
	FILE *requests;
	char *line = NULL;
	size_t size;

	if (argc != 3) {
		fputs("This is the engine of: schedlab sim\n", stderr);
		return EXIT_FAILURE;
	}
	requests = private_stream(argv[1], "r");
	answers = private_stream(argv[2], "w");
	setlinebuf(stdout);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* A limit on the size of a scratch file is then an error like any other. */
	signal(SIGXFSZ, SIG_IGN);
	watchdog_start(fileno(answers));

	message = message_new();
	describe_engine(add_object(message, "answer"));
	message_send(answers, message);
	while (getline(&line, &size, requests) > 0) {
		struct json_object *request = need(json_tokener_parse(line));

		serve(request);
		json_object_put(request);
	}

	free(line);
	fclose(requests);
	rtapp_release(&input.rtapp);
	trace_close(input.reader);
	free(input.path);
	return EXIT_SUCCESS;
}
