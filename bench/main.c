// SPDX-License-Identifier: GPL-2.0-only
/* schedlab bench */
#include <getopt.h>
#include <regex.h>
#include <stdlib.h>

#include <report.h>

#include "render.h"

static const struct effort full_effort = { .rounds = 101, .sample_ns = 6e6 };
static const struct effort quick_effort = { .rounds = 12, .sample_ns = 1.5e6 };

struct options {
	const char *filter;
	const char *pin;
	bool quick, json, help;
};

static void print_help(void)
{
	puts("Example: schedlab bench --filter timerqueue/hrtick --pin 1\n"
	     "\n"
	     "Usage: schedlab bench [OPTION...]\n"
	     "\n"
	     "Time the new code beside a model of Linux 6.12, interleaved in one pinned run.\n"
	     "It takes about a minute, and wants an idle machine.\n"
	     "\n"
	     "  --filter REGEX   run the benchmarks whose names match this extended expression\n"
	     "  --pin CPU[,CPU]  where to run, and where the target of a TLB flush runs\n"
	     "                   (default: the last usable CPU, and a nearby core)\n"
	     "  --quick          take about 3 seconds, for wider intervals\n"
	     "  --json           print one JSON object\n"
	     "  -h, --help       print this\n"
	     "\n"
	     "Exit codes: 0 measured; 1 an arm computed a wrong result; 2 bad usage.\n"
	     "\n"
	     "Benchmarks:");
	for (const struct benchmark *benchmark = benchmarks; benchmark->name; benchmark++)
		printf("  %s\n", benchmark->name);
}

static int parse_options(int argc, char **argv, struct options *options)
{
	enum {
		OPT_FILTER = 256,
		OPT_PIN,
		OPT_QUICK,
		OPT_JSON,
	};
	static const struct option known[] = {
		{ "filter", required_argument, NULL, OPT_FILTER },
		{ "pin", required_argument, NULL, OPT_PIN },
		{ "quick", no_argument, NULL, OPT_QUICK },
		{ "json", no_argument, NULL, OPT_JSON },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int option;

	while ((option = getopt_long(argc, argv, ":h", known, NULL)) != -1) {
		switch (option) {
		case OPT_FILTER:
			options->filter = optarg;
			break;
		case OPT_PIN:
			options->pin = optarg;
			break;
		case OPT_QUICK:
			options->quick = true;
			break;
		case OPT_JSON:
			options->json = true;
			break;
		case 'h':
			options->help = true;
			break;
		default:
			return report_bad_option("bench", option, argv);
		}
	}
	if (optind < argc)
		return report_error("To choose benchmarks, use --filter.",
				    "unexpected argument '%s'", argv[optind]);
	return STATUS_OK;
}

static void add_result(struct run *run, const struct benchmark *benchmark)
{
	size_t count = run->nr_results++;

	run->results = report_need(reallocarray(run->results, count + 1, sizeof(*run->results)));
	run->results[count] = (struct result){ .benchmark = benchmark };
}

static int select_benchmarks(struct run *run, const char *filter)
{
	regex_t pattern;
	int err = regcomp(&pattern, filter, REG_EXTENDED | REG_NOSUB);

	if (err) {
		char why[128];

		regerror(err, &pattern, why, sizeof(why));
		return report_error(NULL, "--filter '%s': %s", filter, why);
	}
	for (const struct benchmark *benchmark = benchmarks; benchmark->name; benchmark++) {
		if (regexec(&pattern, benchmark->name, 0, NULL, 0) == 0)
			add_result(run, benchmark);
	}
	regfree(&pattern);

	if (!run->nr_results)
		return report_error("For their names, run: schedlab bench --help",
				    "--filter '%s' matches no benchmark", filter);
	return STATUS_OK;
}

static int run_benchmarks(struct run *run, const struct options *options)
{
	int status = select_benchmarks(run, options->filter);

	if (status)
		return status;
	if (!host_open(&run->host, options->pin))
		return STATUS_BAD_INPUT;

	run->effort = options->quick ? quick_effort : full_effort;
	for (size_t i = 0; i < run->nr_results; i++) {
		status = measure(&run->results[i], &run->host, run->effort);
		if (status)
			return status;
	}

	report_progress_end();
	if (options->json)
		render_json(run);
	else
		render_table(run);
	return STATUS_OK;
}

int main(int argc, char **argv)
{
	struct options options = { .filter = "." };
	struct run run = {};
	int status = parse_options(argc, argv, &options);

	if (status)
		return status;
	if (options.help)
		print_help();
	else
		status = run_benchmarks(&run, &options);

	host_close(&run.host);
	free(run.results);
	return report_finish(status);
}
