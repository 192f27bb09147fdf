/* SPDX-License-Identifier: GPL-2.0-only */
/* Loading the arms' modules, which are bench-NAME.so and bench-NAME.LAYOUT.so. */
#ifndef SCHEDLAB_BENCH_MODULES_H
#define SCHEDLAB_BENCH_MODULES_H

#include "loop.h"

/* The path of @name beside this program, to be freed. NULL after reporting an error. */
char *beside_program(const char *name);

struct module {
	void *handle;
	const struct bench_loop *loop;
};

/*
 * Load a @layout of the module whose path starts with @stem, and find @loop in it.
 * Returns false after reporting an error. Keep one open at a time: each takes
 * static thread-local storage, of which the dynamic linker has little to spare.
 */
bool module_open(struct module *module, const char *stem, unsigned int layout, const char *loop);
void module_close(struct module *module);

#endif /* SCHEDLAB_BENCH_MODULES_H */
