/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef GUEST_SHOOTDOWNS_H
#define GUEST_SHOOTDOWNS_H

#include <stdio.h>
#include <stdlib.h>

/* Received by all CPUs since the boot, or -1: only x86 flushes by interrupt. */
static inline long long shootdowns(void)
{
	FILE *file = fopen("/proc/interrupts", "re");
	long long total = -1, count;
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return -1;
	while (total < 0 && getline(&line, &size, file) > 0) {
		int at = 0, length;

		sscanf(line, " TLB:%n", &at);
		if (!at)
			continue;
		for (total = 0; sscanf(line + at, "%lld%n", &count, &length) == 1; at += length)
			total += count;
	}
	free(line);
	fclose(file);
	return total;
}

#endif
