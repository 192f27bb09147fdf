/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of `sim` that choose a part of a trace. Each returns false after an error. */
#ifndef SCHEDLAB_FILTER_OPTIONS_H
#define SCHEDLAB_FILTER_OPTIONS_H

#include <filter.h>

/* @list has commas between the ids. */
bool filter_parse_pids(struct filter *filter, const char *list);
bool filter_parse_comm(struct filter *filter, const char *comm);
bool filter_parse_from(struct filter *filter, const char *seconds);
bool filter_parse_to(struct filter *filter, const char *seconds);

#endif /* SCHEDLAB_FILTER_OPTIONS_H */
