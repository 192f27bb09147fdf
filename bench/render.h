/* SPDX-License-Identifier: GPL-2.0-only */
/* A finished run, as a table or as JSON. */
#ifndef SCHEDLAB_BENCH_RENDER_H
#define SCHEDLAB_BENCH_RENDER_H

#include "measure.h"

struct run {
	struct host host;
	struct effort effort;
	struct result *results;
	size_t nr_results;
};

void render_table(const struct run *run);
void render_json(const struct run *run);

#endif /* SCHEDLAB_BENCH_RENDER_H */
