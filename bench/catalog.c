// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include <report.h>

#include "catalog.h"
#include "queue/arms.h"

#define BASELINE "linux-6.12"

static const struct family queue = {
	.module = "queue",
	.peers = { QUEUE_PEERS },
	.note = QUEUE_NOTE,
};

static const struct family hrtimer = {
	.module = "hrtimer",
	.peers = { { BASELINE, "hrtimer-baseline" } },
	.note = "hrtimer: a device write is only a store here. A counter read is a call of "
		"clock_gettime(), dearer than the kernel's; in 'first' the baseline makes two.",
};

static const struct family cid = {
	.module = "cid",
	.peers = { { BASELINE, "cid-baseline" } },
	.note = "cid: only the ID's share of a switch, on one CPU with a warm cache.",
};

static const struct family tlb = {
	.module = "tlb",
	.peers = { { BASELINE, "tlb-baseline" } },
	.note = "tlb: the protocol between two threads, with no real IPI and no real invalidation.",
};

const struct benchmark benchmarks[] = {
	{ "timerqueue/hrtick/8", &queue, "hrtick", 8 },
	{ "timerqueue/hrtick/64", &queue, "hrtick", 64 },
	{ "timerqueue/hrtick/1024", &queue, "hrtick", 1024 },
	{ "timerqueue/hrtick/65536", &queue, "hrtick", 65536 },
	{ "timerqueue/scatter/8", &queue, "scatter", 8 },
	{ "timerqueue/scatter/1024", &queue, "scatter", 1024 },
	{ "timerqueue/anywhere/1024", &queue, "anywhere", 1024 },
	{ "timerqueue/hold/8", &queue, "hold", 8 },
	{ "timerqueue/hold/64", &queue, "hold", 64 },
	{ "timerqueue/hold/1024", &queue, "hold", 1024 },
	{ "timerqueue/hold/65536", &queue, "hold", 65536 },
	{ "timerqueue/trace", &queue, "trace", 0 },
	{ "hrtimer/restart/first", &hrtimer, "first", 64 },
	{ "hrtimer/restart/behind", &hrtimer, "behind", 64 },
	{ "cid/switch/task-mode/same-mm", &cid, "same-mm", 2 },
	{ "cid/switch/task-mode/other-mm", &cid, "other-mm", 2 },
	{ "cid/switch/task-mode/idle", &cid, "idle", 2 },
	{ "cid/switch/cpu-mode/same-mm", &cid, "same-mm", 32 },
	{ "cid/switch/cpu-mode/other-mm", &cid, "other-mm", 32 },
	{ "tlb/flush/page", &tlb, "page", 0 },
	{ "tlb/flush/mm", &tlb, "mm", 0 },
	{},
};

/* Modules stay loaded, so asking again costs nothing. */
static void *open_module(const char *module, bool copy)
{
	char *program = realpath("/proc/self/exe", NULL);
	void *handle;
	char *path;

	if (!program) {
		report_error(NULL, "cannot resolve /proc/self/exe: %s", strerror(errno));
		return NULL;
	}
	path = report_format("%s/bench-%s%s.so", dirname(program), module, copy ? "-copy" : "");
	handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!handle)
		report_error("Build it again. In a checkout: ./run bench", "%s", dlerror());
	free(path);
	free(program);
	return handle;
}

const struct bench_loop *catalog_load(const char *module, bool copy, const char *loop)
{
	void *handle = open_module(module, copy);
	const struct bench_loop *found;

	if (!handle)
		return NULL;
	for (found = dlsym(handle, "schedlab_bench_loops"); found && found->name; found++) {
		if (strcmp(found->name, loop) == 0)
			return found;
	}
	report_error(NULL, "the module bench-%s has no loop '%s'", module, loop);
	return NULL;
}
