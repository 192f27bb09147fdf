// SPDX-License-Identifier: GPL-2.0-only
/* Run Linux's torture test of cross-CPU calls until its handlers have run often enough. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/modules.h"
#include "lib/support.h"
#include "lib/workers.h"

#define SYNOPSIS    "torture.ko scftorture.ko CALLS"
#define MIN_SECONDS 3

static long long calls;
static bool succeeded;

static void read_log(void)
{
	const char *line, *count;

	while ((line = next_kernel_message())) {
		count = strstr(line, "scf_invoked_count");
		if (count)
			sscanf(count, "%*s %*s %lld", &calls);
		if (strstr(line, "!!!"))
			fail("%s", line);
		if (strstr(line, "End of test: SUCCESS"))
			succeeded = true;
	}
}

int main(int argc, char **argv)
{
	int idle_seconds = 0;
	long goal;

	if (argc != 4)
		usage(SYNOPSIS);
	goal = number_argument(argv[3], SYNOPSIS);
	tap_plan(1);
	tap_begin("cross-CPU calls are ordered and complete");
	module_load(argv[1], "");
	/* A module cannot use resched_cpu(), and complains unless its weight is 0. */
	module_load(argv[2], "stat_interval=1 stutter=0 weight_resched=0");
	for (int seconds = 0; calls < goal || seconds < MIN_SECONDS; seconds++) {
		long long before = calls;

		sleep(1);
		read_log();
		idle_seconds = calls > before ? 0 : idle_seconds + 1;
		if (idle_seconds > PATIENCE_SECONDS)
			fail("no handler ran for %d s", PATIENCE_SECONDS);
	}
	module_unload("scftorture");
	module_unload("torture");
	read_log();
	printf("# ran: calls=%lld\n", calls);
	if (!succeeded)
		fail("the module did not report success");
	tap_pass();
	return 0;
}
