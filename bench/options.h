/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SCHEDLAB_BENCH_OPTIONS_H
#define SCHEDLAB_BENCH_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

struct options {
	const char *filter;
	const char *pin;
	const char *patch;
	const char *against;
	const char *variants; /* where bench-variants has put the modules for those two */
	uint64_t seconds;
	bool quick, json, help;
};

/* Returns an exit code, after reporting any error. */
int options_parse(struct options *options, int argc, char **argv);

void options_print_help(void);

#endif /* SCHEDLAB_BENCH_OPTIONS_H */
