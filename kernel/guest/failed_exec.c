// SPDX-License-Identifier: GPL-2.0-only
/*
 * The last thread of a process fails to exec, and starts new ones. On stock Linux 7.3 a CPU then
 * spins for ever with interrupts off, so this is for a guest only.
 * See sim/check/known/cid/failed-exec-revives-stale-mm.txt.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/controls.h"
#include "lib/support.h"
#include "lib/workers.h"

#define TEXT "/tmp/not-a-program"

/* It returns late, when no binary format has taken the file. */
static void fail_to_exec(void)
{
	int fd = open(TEXT, O_WRONLY | O_CREAT | O_TRUNC, 0755);

	need(fd >= 0 && write(fd, "Text\n", 5) > 0 && !close(fd), TEXT);
	execl(TEXT, TEXT, NULL);
	need(errno == ENOEXEC, TEXT);
}

static long visit_round(struct worker *worker)
{
	(void)worker;
	usleep(1000);
	return 1;
}

static const struct load visitor = { .name = "visits", .round = visit_round };

int main(void)
{
	int cpus = cpu_count();

	/* With more, the CPUs give their IDs back while two threads are left. */
	if (cpus != 2 && cpus != 3)
		skip_all("it needs --cpus 2 or 3");
	tap_plan(1);
	tap_begin("threads start after the last one has failed to exec");
	/* More threads than CPUs, so that each CPU comes to own an ID. */
	for (int i = 0; i < 2 * cpus; i++)
		workers_add(&visitor, i % cpus, 5);
	workers_run(0, PATIENCE_SECONDS);
	/* A thread leaves its mm only after it has woken its joiner. */
	sleep(1);
	fail_to_exec();
	for (int i = 1; i < cpus; i++)
		workers_add(&visitor, ANY_CPU, 1);
	workers_run(0, PATIENCE_SECONDS);
	tap_pass();
	return 0;
}
