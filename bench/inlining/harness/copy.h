/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A file of paths/ is compiled once for each arm, and each object is linked into
 * the program once for each layout. Such a copy has local symbols only, and
 * makes itself known through a section.
 */
#ifndef INLINING_COPY_H
#define INLINING_COPY_H

#include <stdbool.h>

struct copy {
	const char *name; /* the path and the arm, with a space between */
	bool probed; /* it times the tail, which spoils its time for the whole */
	/* Do an operation for as long as sampler_step() asks for one. */
	void (*run)(void);
	/* Returns what is wrong after ->run, or NULL. */
	const char *(*check)(unsigned long operations);
};

#endif /* INLINING_COPY_H */
