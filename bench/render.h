/* SPDX-License-Identifier: GPL-2.0-only */
/* A finished run, as a table or as JSON. */
#ifndef SCHEDLAB_BENCH_RENDER_H
#define SCHEDLAB_BENCH_RENDER_H

#include "summary.h"

void render_table(const struct run *run, const struct summary *summary);
void render_json(const struct run *run, const struct summary *summary);

#endif /* SCHEDLAB_BENCH_RENDER_H */
