// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "simulation.h"

#define DEFAULT_CPUS 8
#define DEFAULT_SEED 1

enum {
	OPT_WORKLOAD = 256,
	OPT_CPUS,
	OPT_SEED,
	OPT_WITHOUT,
	OPT_VERIFY,
	OPT_JSON,
};

static const struct option long_options[] = {
	{ "workload", required_argument, NULL, OPT_WORKLOAD },
	{ "cpus", required_argument, NULL, OPT_CPUS },
	{ "seed", required_argument, NULL, OPT_SEED },
	{ "without", required_argument, NULL, OPT_WITHOUT },
	{ "verify", no_argument, NULL, OPT_VERIFY },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

struct arguments {
	struct simulation simulation;
	const char *cpus;
	const char *seed;
	bool json;
	bool help;
};

static int print_help(void)
{
	struct report_table *table = report_table_new("ll");

	printf("Example: schedlab sim trace.txt.zst --verify\n"
	       "         schedlab sim --workload hackbench --cpus 112 --without lazy-rearm\n"
	       "\n"
	       "Usage: schedlab sim [OPTION...] FILE\n"
	       "       schedlab sim [OPTION...] --workload NAME\n"
	       "\n"
	       "Replays a trace or a workload through Linux 6.12's code and the new code, and\n"
	       "counts what each does. FILE is ftrace text, plain, gzip or zstd; - is stdin.\n"
	       "\n"
	       "  --workload NAME  generate the input\n"
	       "  --cpus N         a workload's CPUs: 1 to %d, by default %d; for a trace,\n"
	       "                   up to %d, in place of the count that it declares\n"
	       "  --seed S         a workload's seed, by default %d\n"
	       "  --without LIST   switch mechanisms of the new code off; may be repeated\n"
	       "  --verify         check the invariants throughout; exit 1 on a violation\n"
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
		arguments->json = true;
		return true;
	case 'h':
		arguments->help = true;
		return true;
	default:
		report_bad_option("sim", option, argv);
		return false;
	}
}

/* What --cpus and --seed may be depends on the kind of input. */
static int parse_input(int nr_files, char **files, struct arguments *arguments)
{
	static const char *const hint = "Give one FILE, - for stdin, or --workload NAME.";
	struct simulation *simulation = &arguments->simulation;
	bool generated = simulation->run.workload;
	uint64_t cpus = generated ? DEFAULT_CPUS : 0;

	if (!nr_files && !generated)
		return report_error(hint, "sim needs an input");
	if (nr_files + generated > 1)
		return report_error(hint, "'%s' is one input too many", files[!generated]);
	if (arguments->seed && !generated)
		return report_error(NULL, "--seed is only for --workload");

	if (arguments->cpus &&
	    !report_parse_number("--cpus", arguments->cpus, 1,
				 generated ? WORKLOAD_MAX_CPUS : REPLAY_MAX_CPUS, &cpus))
		return STATUS_BAD_INPUT;
	if (arguments->seed &&
	    !report_parse_number("--seed", arguments->seed, 0, UINT64_MAX, &simulation->run.seed))
		return STATUS_BAD_INPUT;

	simulation->path = generated ? NULL : files[0];
	simulation->options.cpus = simulation->run.cpus = cpus;
	return STATUS_OK;
}

int cmd_sim(int argc, char **argv)
{
	struct arguments arguments = { .simulation.run.seed = DEFAULT_SEED };
	struct json_object *json;
	int option, status;

	while ((option = getopt_long(argc, argv, ":h", long_options, NULL)) != -1) {
		if (!parse_option(option, argv, &arguments))
			return STATUS_BAD_INPUT;
	}
	if (arguments.help)
		return print_help();
	status = parse_input(argc - optind, argv + optind, &arguments);
	if (status)
		return status;

	status = simulate(&arguments.simulation, &json);
	if (status == STATUS_BAD_INPUT)
		return status;
	if (arguments.json)
		report_json_print(json);
	else
		simulation_print(json);
	json_object_put(json);
	return status;
}
