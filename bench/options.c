// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>

#include <report.h>

#include "catalog.h"
#include "options.h"

#define DEFAULT_SECONDS 55
#define QUICK_SECONDS	2
#define MAX_SECONDS	3600

enum {
	OPT_FILTER = 256,
	OPT_PIN,
	OPT_PATCH,
	OPT_AGAINST,
	OPT_VARIANTS,
	OPT_SECONDS,
	OPT_QUICK,
	OPT_JSON,
};

static const struct option known[] = {
	{ "filter", required_argument, NULL, OPT_FILTER },
	{ "pin", required_argument, NULL, OPT_PIN },
	{ "patch", required_argument, NULL, OPT_PATCH },
	{ "against", required_argument, NULL, OPT_AGAINST },
	{ "variants", required_argument, NULL, OPT_VARIANTS },
	{ "seconds", required_argument, NULL, OPT_SECONDS },
	{ "quick", no_argument, NULL, OPT_QUICK },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "help", no_argument, NULL, 'h' },
	{},
};

void options_print_help(void)
{
	puts("Example: schedlab bench --filter cid/switch --against HEAD\n"
	     "\n"
	     "Usage: schedlab bench [OPTION...]\n"
	     "\n"
	     "Time the new code beside Linux 6.12 and other peers, interleaved in one pinned run.\n"
	     "It takes about a minute, and wants an idle machine.\n"
	     "\n"
	     "  --filter REGEX   run the benchmarks whose names match this extended expression\n"
	     "  --patch FILE     time src/ with this `git diff` applied, beside src/ without it\n"
	     "  --against REV    time src/ as it is now, beside src/ of this commit\n"
	     "  --pin CPU[,CPU]  where to run, and where the target of a TLB flush runs (default:\n"
	     "                   the last usable CPU, and a target at each distance from it)\n"
	     "  --seconds N      start no more rounds after this long (default 55)\n"
	     "  --quick          shorter samples, 2 seconds, and without --filter only a few rows\n"
	     "  --json           print one JSON object, which `schedlab compare` reads\n"
	     "  -h, --help       print this\n"
	     "\n"
	     "Exit codes: 0 measured; 1 an arm computed a wrong result; 2 bad usage or input.\n"
	     "\n"
	     "Benchmarks:");
	for (const struct benchmark *benchmark = benchmarks; benchmark->name; benchmark++)
		printf("  %s\n", benchmark->name);
}

static int take_option(struct options *options, int option, char **argv)
{
	switch (option) {
	case OPT_FILTER:
		options->filter = optarg;
		break;
	case OPT_PIN:
		options->pin = optarg;
		break;
	case OPT_PATCH:
		if (options->patch)
			return report_error("Join the diffs with cat.", "--patch takes one file");
		options->patch = optarg;
		break;
	case OPT_AGAINST:
		options->against = optarg;
		break;
	case OPT_VARIANTS:
		options->variants = optarg;
		break;
	case OPT_SECONDS:
		if (!report_parse_number("--seconds", optarg, 1, MAX_SECONDS, &options->seconds))
			return STATUS_BAD_INPUT;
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
	return STATUS_OK;
}

int options_parse(struct options *options, int argc, char **argv)
{
	int option;

	*options = (struct options){};
	while ((option = getopt_long(argc, argv, ":h", known, NULL)) != -1) {
		int status = take_option(options, option, argv);

		if (status)
			return status;
	}
	if (optind < argc)
		return report_error("To choose benchmarks, use --filter.",
				    "unexpected argument '%s'", argv[optind]);

	if (!options->filter)
		options->filter = options->quick ? headline_filter : ".";
	if (!options->seconds)
		options->seconds = options->quick ? QUICK_SECONDS : DEFAULT_SECONDS;
	return STATUS_OK;
}
