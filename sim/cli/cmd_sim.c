// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <report_file.h>

#include "commands.h"
#include "filter_options.h"
#include "pictures.h"
#include "sweep.h"

#define DEFAULT_CPUS 8
#define DEFAULT_SEED 1

enum {
	OPT_WORKLOAD = 256,
	OPT_CPUS,
	OPT_SEED,
	OPT_WITHOUT,
	OPT_VERIFY,
	OPT_JSON,
	OPT_STRICT,
	OPT_PID,
	OPT_COMM,
	OPT_FROM,
	OPT_TO,
	OPT_DURATION,
	OPT_SWEEP,
	OPT_HTML,
	OPT_PERFETTO,
	OPT_CSV,
};

/* In the order of their options. */
enum output {
	OUTPUT_HTML,
	OUTPUT_PERFETTO,
	OUTPUT_CSV,
	NR_OUTPUTS,
};

static const struct option long_options[] = {
	{ "workload", required_argument, NULL, OPT_WORKLOAD },
	{ "cpus", required_argument, NULL, OPT_CPUS },
	{ "seed", required_argument, NULL, OPT_SEED },
	{ "without", required_argument, NULL, OPT_WITHOUT },
	{ "verify", no_argument, NULL, OPT_VERIFY },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "strict", no_argument, NULL, OPT_STRICT },
	{ "pid", required_argument, NULL, OPT_PID },
	{ "comm", required_argument, NULL, OPT_COMM },
	{ "from", required_argument, NULL, OPT_FROM },
	{ "to", required_argument, NULL, OPT_TO },
	{ "duration", required_argument, NULL, OPT_DURATION },
	{ "sweep", required_argument, NULL, OPT_SWEEP },
	{ "html", required_argument, NULL, OPT_HTML },
	{ "perfetto", required_argument, NULL, OPT_PERFETTO },
	{ "csv", required_argument, NULL, OPT_CSV },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

struct arguments {
	struct simulation simulation;
	const char *cpus;
	const char *seed;
	struct filter filter;
	struct sweep sweep;
	struct report_file outputs[NR_OUTPUTS];
	bool strict;
	bool json;
	bool help;
};

static int print_help(void)
{
	struct report_table *table = report_table_new("ll");

	printf("Example: schedlab sim trace.txt.zst --verify\n"
	       "         schedlab sim trace.dat --comm nginx --from +0.5\n"
	       "         schedlab sim --workload hackbench --cpus 112 --without lazy-rearm\n"
	       "         schedlab sim --workload pools --html pools.html\n"
	       "         schedlab sim rt-app.json --sweep cpus=8,64,512 --csv sweep.csv\n"
	       "\n"
	       "Usage: schedlab sim [OPTION...] FILE\n"
	       "       schedlab sim [OPTION...] --workload NAME\n"
	       "\n"
	       "Replays a trace or a workload through Linux 6.12's code and the new code, and\n"
	       "counts what each does. FILE is a trace or rt-app's JSON, packed or not; - is stdin.\n"
	       "\n"
	       "  --workload NAME  generate the input\n"
	       "  --cpus N         a workload's CPUs: 1 to %d, by default %d; for a trace,\n"
	       "                   up to %d, in place of the count that it declares\n"
	       "  --seed S         a workload's seed, by default %d\n"
	       "  --strict         make a line that cannot be read an error\n"
	       "  --pid ID,ID      count only these threads or processes of a trace\n"
	       "  --comm NAME      count the tasks of this name; may be repeated\n"
	       "  --from T, --to T count from or up to this timestamp; +T is from the start\n"
	       "  --duration S     end an rt-app workload after S seconds\n"
	       "  --sweep cpus=N,N run a workload once for each number of CPUs\n"
	       "  --without LIST   switch mechanisms of the new code off; may be repeated\n"
	       "  --verify         check the invariants throughout; exit 1 on a violation\n"
	       "  --html FILE      write a page with the counts, the savings and timelines\n"
	       "  --perfetto FILE  write a timeline for ui.perfetto.dev\n"
	       "  --csv FILE       write all the counts, a line for each run; - is stdout\n"
	       "  --json           print one JSON object, with more counts than the table\n",
	       WORKLOAD_MAX_CPUS, DEFAULT_CPUS, REPLAY_MAX_CPUS, DEFAULT_SEED);

	report_table_row(table, STYLE_PLAIN);
	report_table_note(table, "Workloads:");
	for (size_t i = 0; workloads[i]; i++)
		help_add_entry(table, workloads[i]->name, workloads[i]->summary);
	report_table_row(table, STYLE_PLAIN);
	report_table_note(table, "Mechanisms, for --without, separated by commas:");
	for (size_t i = 0; i < NR_ENV_FEATURES; i++)
		help_add_entry(table, features[i].name, features[i].help);
	report_table_print(table, stdout);
	report_table_free(table);
	return STATUS_OK;
}

static const char *workload_name(size_t i)
{
	return workloads[i] ? workloads[i]->name : NULL;
}

static const char *feature_name(size_t i)
{
	return i < NR_ENV_FEATURES ? features[i].name : NULL;
}

/* The index of the first @length bytes of @text among the names; or -1, after an error. */
static int choose(const char *kind, const char *(*name)(size_t), const char *text, int length)
{
	char *hint;

	for (int i = 0; name(i); i++) {
		if (strncmp(name(i), text, length) == 0 && !name(i)[length])
			return i;
	}

	hint = report_format("Choose from: %s", name(0));
	for (int i = 1; name(i); i++) {
		char *longer = report_format("%s, %s", hint, name(i));

		free(hint);
		hint = longer;
	}
	report_error(hint, "there is no %s '%.*s'", kind, length, text);
	free(hint);
	return -1;
}

static bool parse_workload(const char *text, const struct workload **workload)
{
	int index = choose("workload", workload_name, text, (int)strlen(text));

	*workload = index < 0 ? NULL : workloads[index];
	return *workload;
}

static bool parse_without(const char *list, uint64_t *features_off)
{
	do {
		int length, index;

		list += strspn(list, " ");
		length = (int)strcspn(list, ",");
		index = choose("mechanism", feature_name, list, length);
		if (index < 0)
			return false;
		*features_off |= UINT64_C(1) << index;
		list += length;
	} while (*list++);
	return true;
}

static bool parse_duration(const char *text, int64_t *ns)
{
	uint64_t seconds;

	if (!report_parse_number("--duration", text, 1, RTAPP_MAX_SECONDS, &seconds))
		return false;
	*ns = (int64_t)seconds * 1000000000;
	return true;
}

static struct filter *use_filter(struct arguments *arguments)
{
	arguments->simulation.options.filter = &arguments->filter;
	return &arguments->filter;
}

static bool parse_option(int option, char **argv, struct arguments *arguments)
{
	struct simulation *simulation = &arguments->simulation;

	switch (option) {
	case OPT_WORKLOAD:
		return parse_workload(optarg, &simulation->run.workload);
	case OPT_WITHOUT:
		return parse_without(optarg, &simulation->options.features_off);
	case OPT_CPUS:
		arguments->cpus = optarg;
		return true;
	case OPT_SEED:
		arguments->seed = optarg;
		return true;
	case OPT_VERIFY:
		simulation->options.verify = true;
		return true;
	case OPT_JSON:
		arguments->json = simulation->options.run_times = true;
		return true;
	case OPT_STRICT:
		arguments->strict = true;
		return true;
	case OPT_PID:
		return filter_parse_pids(use_filter(arguments), optarg);
	case OPT_COMM:
		return filter_parse_comm(use_filter(arguments), optarg);
	case OPT_FROM:
		return filter_parse_from(use_filter(arguments), optarg);
	case OPT_TO:
		return filter_parse_to(use_filter(arguments), optarg);
	case OPT_DURATION:
		return parse_duration(optarg, &simulation->duration_ns);
	case OPT_SWEEP:
		return sweep_parse(&arguments->sweep, optarg);
	case OPT_HTML:
	case OPT_PERFETTO:
	case OPT_CSV:
		arguments->outputs[option - OPT_HTML].path = optarg;
		return true;
	case 'h':
		arguments->help = true;
		return true;
	default:
		report_bad_option("sim", option, argv);
		return false;
	}
}

static int parse_files(int nr_files, char **files, struct arguments *arguments)
{
	static const char *const hint = "Give one FILE, - for stdin, or --workload NAME.";
	struct simulation *simulation = &arguments->simulation;
	const struct report_file *outputs = arguments->outputs;
	bool generated = simulation->run.workload;

	if (!nr_files && !generated)
		return report_error(hint, "sim needs an input");
	if (nr_files + generated > 1)
		return report_error(hint, "'%s' is one input too many", files[!generated]);
	if (arguments->sweep.count && arguments->cpus)
		return report_error("Leave out one of them.",
				    "--sweep and --cpus both set the CPUs");
	if (arguments->sweep.count && (outputs[OUTPUT_HTML].path || outputs[OUTPUT_PERFETTO].path))
		return report_error("Choose one size with --cpus, or save the sweep with --csv.",
				    "--html and --perfetto draw one run, not a sweep");
	simulation->path = generated ? NULL : files[0];
	return STATUS_OK;
}

static int open_input(struct simulation *simulation, struct rtapp *rtapp)
{
	if (!simulation->path)
		return STATUS_OK;
	simulation->reader = report_need(trace_open(simulation->path));
	if (trace_error(simulation->reader))
		return simulation_error(trace_error(simulation->reader));
	if (!trace_is_json(simulation->reader))
		return STATUS_OK;
	simulation->rtapp = rtapp;
	return simulation_read_rtapp(simulation, rtapp);
}

/* Some options, and what --cpus may be, depend on the kind of input. */
static int fit_to_input(struct arguments *arguments)
{
	struct simulation *simulation = &arguments->simulation;
	bool generated = simulation->run.workload || simulation->rtapp;
	uint64_t cpus = generated ? DEFAULT_CPUS : 0;

	if (arguments->seed && !generated)
		return report_error(NULL, "--seed is only for --workload and rt-app files");
	if (arguments->sweep.count && !generated)
		return report_error("A trace has its schedule, and with it its CPUs.",
				    "--sweep is only for --workload and rt-app files");
	if (simulation->options.filter && generated)
		return report_error(NULL, "--pid, --comm, --from and --to are only for traces");
	if (arguments->strict && !generated)
		trace_be_strict(simulation->reader);
	if (arguments->strict && simulation->rtapp && simulation->rtapp->remarks)
		return simulation_refuse_remark(simulation);
	if (simulation->duration_ns && !simulation->rtapp)
		return report_error(NULL, "--duration is only for rt-app files");

	if (simulation->rtapp)
		cpus = MAX(cpus, simulation->rtapp->cpus_named);
	if (arguments->cpus &&
	    !report_parse_number("--cpus", arguments->cpus, 1,
				 generated ? WORKLOAD_MAX_CPUS : REPLAY_MAX_CPUS, &cpus))
		return STATUS_BAD_INPUT;
	if (arguments->seed &&
	    !report_parse_number("--seed", arguments->seed, 0, UINT64_MAX, &simulation->run.seed))
		return STATUS_BAD_INPUT;
	simulation->options.cpus = simulation->run.cpus = cpus;
	return STATUS_OK;
}

static const struct report_file *output_on_stdout(const struct arguments *arguments)
{
	for (size_t i = 0; i < NR_OUTPUTS; i++) {
		if (arguments->outputs[i].is_stdout)
			return &arguments->outputs[i];
	}
	return NULL;
}

static int open_outputs(struct arguments *arguments)
{
	const struct report_file *on_stdout;

	if (!report_files_open(arguments->outputs, NR_OUTPUTS, arguments->simulation.path))
		return STATUS_BAD_INPUT;
	on_stdout = output_on_stdout(arguments);
	if (on_stdout && arguments->json)
		return report_error("Give it a file of its own.",
				    "%s and --json both write standard output", on_stdout->option);
	return STATUS_OK;
}

static int compute(struct arguments *arguments, struct json_object **json)
{
	FILE *html = arguments->outputs[OUTPUT_HTML].stream;
	FILE *perfetto = arguments->outputs[OUTPUT_PERFETTO].stream;

	if (arguments->sweep.count)
		return sweep_run(&arguments->sweep, &arguments->simulation, json);
	if (html || perfetto)
		return simulate_with_pictures(&arguments->simulation, html, perfetto, json);
	return simulate(&arguments->simulation, json);
}

static void print_result(const struct arguments *arguments, struct json_object *json)
{
	if (arguments->json)
		report_json_print(json);
	else if (arguments->sweep.count)
		sweep_print(json);
	else
		simulation_print(json);
}

static int run(struct arguments *arguments)
{
	FILE *csv = arguments->outputs[OUTPUT_CSV].stream;
	struct json_object *json;
	int status = compute(arguments, &json);

	if (status == STATUS_BAD_INPUT)
		return status;
	if (csv)
		sweep_write_csv(csv, json);
	if (!report_files_commit(arguments->outputs, NR_OUTPUTS))
		status = STATUS_BAD_INPUT;
	else if (!output_on_stdout(arguments))
		print_result(arguments, json);
	json_object_put(json);
	return status;
}

int cmd_sim(int argc, char **argv)
{
	struct arguments arguments = {
		.simulation.run.seed = DEFAULT_SEED,
		.outputs = { { .option = "--html" },
			     { .option = "--perfetto" },
			     { .option = "--csv" } },
	};
	struct rtapp rtapp = { 0 };
	int option, status;

	while ((option = getopt_long(argc, argv, ":h", long_options, NULL)) != -1) {
		if (!parse_option(option, argv, &arguments))
			return STATUS_BAD_INPUT;
	}
	if (arguments.help)
		return print_help();

	status = parse_files(argc - optind, argv + optind, &arguments);
	if (!status)
		status = open_outputs(&arguments);
	if (!status)
		status = open_input(&arguments.simulation, &rtapp);
	if (!status)
		status = fit_to_input(&arguments);
	if (!status)
		status = run(&arguments);

	trace_close(arguments.simulation.reader);
	rtapp_release(&rtapp);
	report_files_close(arguments.outputs, NR_OUTPUTS);
	return status;
}
