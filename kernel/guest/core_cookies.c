// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tasks that may not share a core compete for one, beside sleepers.
 *
 * init gets a cookie too, which its later jobs inherit. So core scheduling stays on.
 */
#include <errno.h>
#include <sys/prctl.h>

#include "lib/controls.h"
#include "lib/support.h"
#include "lib/timer_list.h"
#include "lib/timers.h"

#define INIT 1
#define SELF 0

static int give_cookie(pid_t pid)
{
	return prctl(PR_SCHED_CORE, PR_SCHED_CORE_CREATE, pid, PR_SCHED_CORE_SCOPE_THREAD, 0);
}

/* The first cookie flips a static key, and needs two siblings online. */
static void turn_on(void)
{
	unsigned long long cookie;
	int error = 0;

	if (prctl(PR_SCHED_CORE, PR_SCHED_CORE_GET, SELF, PR_SCHED_CORE_SCOPE_THREAD, &cookie))
		error = errno;
	if (error == EINVAL)
		skip_all("this kernel has no core scheduling; try --with isolation");
	if (error == ENODEV)
		skip_all("no CPU of this guest has a sibling");
	set_other_cpus_online(false);
	set_cpu_online(1, true);
	need(!give_cookie(INIT), "give init a cookie");
	set_other_cpus_online(true);
}

static void loner_setup(struct worker *worker)
{
	(void)worker;
	need(!give_cookie(SELF), "take a cookie");
}

static long loner_round(struct worker *worker)
{
	spin_until(now(CLOCK_MONOTONIC) + random_below(worker, 2 * MSEC));
	sleep_until(now(CLOCK_MONOTONIC) + random_below(worker, MSEC));
	if (worker->cpu != ANY_CPU)
		check_armed(worker->cpu);
	return 1;
}

static const struct load loner = { "turns with a cookie", loner_setup, loner_round };

int main(void)
{
	turn_on();
	timer_test_plan(1);
	tap_begin("no timer is lost while siblings are forced idle");
	for (int i = 0; i < 4; i++)
		workers_add(&loner, i % 2, 100);
	for (int i = 0; i < 2; i++)
		workers_add(&loner, ANY_CPU, 100);
	workers_add(&sleeper_load, 1, 50);
	workers_run(2 * SEC, PATIENCE_SECONDS);
	tap_pass();
	return 0;
}
