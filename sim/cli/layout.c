// SPDX-License-Identifier: GPL-2.0-only
#include <libgen.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include <report.h>

#include "layout.h"

char *layout_path(const char *part)
{
	char *self = realpath("/proc/self/exe", NULL);
	char *path;

	/* A chroot may have no /proc. */
	if (!self)
		self = realpath((const char *)getauxval(AT_EXECFN), NULL);
	path = report_format("%s/%s", self ? dirname(dirname(self)) : "", part);
	free(self);
	return path;
}
