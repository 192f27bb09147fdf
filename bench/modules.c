// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include <report.h>

#include "modules.h"

char *beside_program(const char *name)
{
	char *program = realpath("/proc/self/exe", NULL);
	char *path;

	if (!program) {
		report_error(NULL, "cannot resolve /proc/self/exe: %s", strerror(errno));
		return NULL;
	}
	path = report_format("%s/%s", dirname(program), name);
	free(program);
	return path;
}

static const struct bench_loop *find_loop(void *handle, const char *name)
{
	const struct bench_loop *loop = dlsym(handle, "schedlab_bench_loops");

	for (; loop && loop->name; loop++) {
		if (strcmp(loop->name, name) == 0)
			return loop;
	}
	return NULL;
}

bool module_open(struct module *module, const char *stem, unsigned int layout, const char *loop)
{
	char *path = layout ? report_format("%s.%u.so", stem, layout) :
			      report_format("%s.so", stem);

	module->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	module->loop = module->handle ? find_loop(module->handle, loop) : NULL;
	if (!module->handle) {
		report_error("Build it again. In a checkout: ./run bench", "%s", dlerror());
	} else if (!module->loop) {
		report_error(NULL, "%s has no loop '%s'", path, loop);
		module_close(module);
	}
	free(path);
	return module->loop;
}

void module_close(struct module *module)
{
	dlclose(module->handle);
}
