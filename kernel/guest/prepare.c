// SPDX-License-Identifier: GPL-2.0-only
/*
 * Set the guest up for a program, run it, and return its exit code.
 *
 * The hrtick stays as it was set, since each change takes all other CPUs down and up. Afterwards
 * every CPU is online, also if the program failed halfway through a hotplug.
 */
#include <stdlib.h>
#include <string.h>

#include "lib/controls.h"
#include "lib/support.h"

#define SYNOPSIS "[--hrtick | --no-hrtick] [--one-cpu] [--own-rseq] PROGRAM [ARGUMENT...]"

int main(int argc, char **argv)
{
	bool one_cpu = false;
	int first, code;

	for (first = 1; first < argc && argv[first][0] == '-'; first++) {
		if (!strcmp(argv[first], "--hrtick"))
			set_hrtick(true);
		else if (!strcmp(argv[first], "--no-hrtick"))
			set_hrtick(false);
		else if (!strcmp(argv[first], "--one-cpu"))
			one_cpu = true;
		else if (!strcmp(argv[first], "--own-rseq"))
			setenv("GLIBC_TUNABLES", "glibc.pthread.rseq=0", 1);
		else
			usage(SYNOPSIS);
	}
	if (first == argc)
		usage(SYNOPSIS);

	if (one_cpu)
		set_other_cpus_online(false);
	code = run_program(argv + first);
	set_other_cpus_online(true);
	return code;
}
