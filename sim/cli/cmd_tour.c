// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <stdlib.h>
#include <sys/param.h>

#include <report_text.h>

#include "commands.h"
#include "external.h"
#include "layout.h"
#include "simulation.h"

static const struct stop {
	const char *name;
	const char *summary;
} stops[] = {
	{ "pipe-counted-time", "processes that talk through pipes, with the hrtick on" },
	{ "pool-affinity", "thread pools that come, go and change their affinity" },
	{ "mmap-storm", "threads that map and unmap memory" },
};

static int print_help(void)
{
	puts("Example: schedlab tour\n"
	     "\n"
	     "Usage: schedlab [tour] [--json]\n"
	     "\n"
	     "Runs `schedlab check --tour`, replays the three bundled traces through Linux\n"
	     "6.12's code and the new code, then runs `schedlab bench --quick`.\n"
	     "\n"
	     "  --json  print one JSON object, with the results of check, sim and bench in it");
	return STATUS_OK;
}

static void print_heading(const char *title, const char *summary)
{
	printf("\n%s%s%s: %s\n", report_style(stdout, STYLE_BOLD), title,
	       report_style(stdout, STYLE_PLAIN), summary);
}

/* Here and below, a result is added to the JSON parent, or printed if that is NULL. */
static int visit(const struct stop *stop, struct json_object *parent)
{
	char *traces = layout_path(LAYOUT_TRACES);
	char *path = report_format("%s/%s.txt.zst", traces, stop->name);
	struct json_object *json;
	int status = simulate(&(struct simulation){ .path = path }, &json);

	free(path);
	free(traces);
	if (status == STATUS_BAD_INPUT)
		return status;
	if (parent) {
		report_json_add(parent, NULL, json);
		return status;
	}
	print_heading(stop->name, stop->summary);
	simulation_print_compact(json);
	json_object_put(json);
	return status;
}

/* A command that is a program of its own, with the option that makes it short. */
static int run_briefly(char *name, char *option, const char *summary, struct json_object *parent)
{
	char *argv[] = { name, option, parent ? "--json" : NULL, NULL };
	char *title = report_format("%s %s", name, option);
	struct json_object *json = NULL;
	int status = STATUS_OK;

	if (!parent)
		print_heading(title, summary);
	free(title);
	if (external_exists(name))
		status = external_run(argv, parent ? &json : NULL);
	else if (!parent)
		printf("Skipped, since it is not installed. To see what it needs: schedlab %s\n",
		       name);
	if (parent)
		report_json_add(parent, name, json);
	return status;
}

static void print_introduction(void)
{
	putchar('\n');
	report_paragraph(
		stdout, "",
		"Three traces of Linux 6.12 in QEMU, replayed through a model of its code "
		"and through the new code. These are counts, not times; \"traced\" is what "
		"the traced kernel itself did.");
}

static void print_next_steps(void)
{
	char *traces = layout_path(LAYOUT_TRACES);
	char *shown = report_printable(traces);

	print_heading("Next", "in a checkout, type ./run in place of schedlab");
	printf("  schedlab reproduce task-to-cpu-direct-handover\n"
	       "      put back a livelock that Linux had, and read its story\n"
	       "  schedlab sim FILE --verify\n"
	       "      all the counts of a trace, and the assumptions behind them\n"
	       "  schedlab sim --workload hackbench --cpus 112 --without lazy-rearm\n"
	       "      a larger machine, and what one mechanism contributes\n"
	       "  schedlab help\n"
	       "      the other commands\n"
	       "The traces are in %s\n",
	       shown);
	free(shown);
	free(traces);
}

static int tour(struct json_object *root)
{
	struct json_object *traces = root ? report_json_array(root, "traces") : NULL;
	int worst = run_briefly("check", "--tour", "every interleaving of a few small cases", root);
	int status;

	if (!root)
		print_introduction();
	for (size_t i = 0; i < ARRAY_SIZE(stops); i++) {
		status = visit(&stops[i], traces);
		if (status == STATUS_BAD_INPUT)
			return status;
		worst = MAX(worst, status);
	}
	status = run_briefly("bench", "--quick", "times on this machine", root);
	if (root)
		report_json_print(root);
	else
		print_next_steps();
	return MAX(worst, status);
}

int cmd_tour(int argc, char **argv)
{
	enum {
		OPT_JSON = 256
	};
	static const struct option long_options[] = {
		{ "json", no_argument, NULL, OPT_JSON },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct json_object *root;
	bool json = false;
	int option, status;

	while ((option = getopt_long(argc, argv, ":h", long_options, NULL)) != -1) {
		if (option == 'h')
			return print_help();
		if (option != OPT_JSON)
			return report_bad_option("tour", option, argv);
		json = true;
	}
	if (optind < argc)
		return report_error("To replay a trace, run: schedlab sim FILE",
				    "tour takes no argument, but got '%s'", argv[optind]);

	root = json ? report_json_new() : NULL;
	status = tour(root);
	json_object_put(root);
	return status;
}
