// SPDX-License-Identifier: GPL-2.0-only
/*
 * The harness for another architecture, under an emulator, whose times would mean
 * nothing. It follows the plan on stdin, prints each sample's result, and needs only libc.
 */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

#include "sample.h"

int bench_main(int argc, char **argv, const struct modules *modules)
{
	struct sample sample;

	while (sample_read(&sample, stdin, modules)) {
		const char *error = sample_begin(&sample);
		struct bench_outcome outcome;

		if (!error) {
			sample_run(&sample, sample.operations);
			error = sample_end(&sample, &outcome);
		}
		if (error)
			errx(EXIT_FAILURE, "%s, in the arm '%s': %s", sample.loop->name,
			     sample.module->arm, error);
		printf("%016" PRIx64 "\n", outcome.digest);
	}
	return EXIT_SUCCESS;
}
