// SPDX-License-Identifier: GPL-2.0-only
/* perf.data is read by the user's own perf, which knows the kernel that wrote it. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "converter.h"
#include "trace_fail.h"

/* perf may sort much of a file before it prints the first event. */
#define PATIENCE_SECONDS 60

static bool run_perf_script(int out)
{
	if (dup2(out, STDOUT_FILENO) < 0)
		return false;
	execlp("perf", "perf", "script", "--input=/dev/stdin", "--header", "--ns",
	       "--show-lost-events", "--show-switch-events", "--hide-call-graph",
	       "--fields=trace:" PERF_SCRIPT_FIELDS, NULL);
	fprintf(stderr, "%s\n", errno == ENOENT ? "perf is not installed" : strerror(errno));
	return false;
}

const struct converter perf_data_converter = {
	.name = "perf",
	.hint = "Where it was recorded, run: " PERF_SCRIPT_COMMAND " -i FILE > TEXT",
	.patience = PATIENCE_SECONDS,
	.convert = run_perf_script,
};
