/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of the machine, as far as it bears on a time. */
#ifndef SCHEDLAB_BENCH_CONDITIONS_H
#define SCHEDLAB_BENCH_CONDITIONS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum platform {
	PLATFORM_HARDWARE, /* or a hypervisor that hides itself */
	PLATFORM_VIRTUAL,
	PLATFORM_EMULATED,
};

struct mitigation {
	char *flaw;
	char *state;
};

struct conditions {
	enum platform platform;
	double load; /* the one-minute average, or -1 */
	char *governor; /* NULL where the kernel does not set the frequency */
	bool boost;
	struct mitigation *mitigations; /* sorted by flaw */
	size_t nr_mitigations;
};

/* From the /sys and /proc under @root, which is "" for this machine. */
void conditions_read(struct conditions *conditions, const char *root, unsigned int cpu);
void conditions_free(struct conditions *conditions);

bool frequency_may_vary(const struct conditions *conditions);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_BENCH_CONDITIONS_H */
