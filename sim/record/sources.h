/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that a recording asks for. */
#ifndef SCHEDLAB_RECORD_SOURCES_H
#define SCHEDLAB_RECORD_SOURCES_H

#include <stdbool.h>
#include <stddef.h>

#define MAX_SOURCES 32

/**
 * struct source - one event of the trace
 * @name:	as the trace shows it
 * @system:	where Linux has it as a tracepoint, or NULL
 * @function:	what to probe if there is no such tracepoint, or NULL
 * @arguments:	what the probe fetches
 * @at_return:	the probe is on the function's return
 * @ends_in_mask: the last argument is a cpumask, whose length the recorder adds
 * @without:	what its absence costs; NULL if that is not worth a word
 */
struct source {
	const char *name;
	const char *system;
	const char *function;
	const char *arguments;
	bool at_return;
	bool ends_in_mask;
	const char *without;
};

/* No recording can do without the first. */
extern const struct source record_sources[];
extern const size_t nr_record_sources;

#endif /* SCHEDLAB_RECORD_SOURCES_H */
