// SPDX-License-Identifier: GPL-2.0-only
/* schedlab bench */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <report.h>

#include "modules.h"
#include "render.h"

/*
 * bench-variants builds the chosen benchmarks' modules from both versions of the
 * sources, and then runs this program again, with --variants. Returns only on failure.
 */
static int exec_variant_builder(const struct run *run, int argc, char **argv)
{
	char *builder = beside_program("bench-variants");
	size_t count = 0, room = argc + 8;
	const char **words;

	if (!builder)
		return STATUS_BAD_INPUT;
	for_each_contest(contest, run)
		room++;
	words = report_need(calloc(room, sizeof(*words)));

	words[count++] = builder;
	if (run->options.patch)
		words[count++] = report_format("--patch=%s", run->options.patch);
	if (run->options.against)
		words[count++] = report_format("--against=%s", run->options.against);
	for_each_contest(contest, run) {
		if (!contest->skipped)
			words[count++] = report_format("--module=%s",
						       contest->benchmark->family->module);
	}
	words[count++] = "--";
	memcpy(&words[count], argv + 1, (argc - 1) * sizeof(*argv));

	execv(builder, (char **)words);
	exit(report_error("It needs Python 3.11 and schedlab's sources.", "cannot run %s: %s",
			  builder, strerror(errno)));
}

static int measure_and_print(struct run *run)
{
	struct summary summary;
	int status;

	if (!host_pin(&run->host, pthread_self(), run->host.cpu))
		return STATUS_BAD_INPUT;
	conditions_read(&run->conditions, "", run->host.cpu);
	run->no_counters = counters_open();
	status = run_add_arms(run) ?: run_measure(run);
	if (status)
		return status;

	summarize(&summary, run);
	if (run->options.json)
		render_json(run, &summary);
	else
		render_table(run, &summary);
	summary_free(&summary);
	return STATUS_OK;
}

static int bench(struct run *run, int argc, char **argv)
{
	const struct options *options = &run->options;
	int status = options_parse(&run->options, argc, argv);

	if (status)
		return status;
	if (options->help) {
		options_print_help();
		return STATUS_OK;
	}

	status = host_open(&run->host, options->pin) ? run_select(run) : STATUS_BAD_INPUT;
	if (status)
		return status;
	if ((options->patch || options->against) && !options->variants)
		return exec_variant_builder(run, argc, argv);
	return measure_and_print(run);
}

int main(int argc, char **argv)
{
	struct run run = {};
	int status = bench(&run, argc, argv);

	run_free(&run);
	return report_finish(status);
}
