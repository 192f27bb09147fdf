// SPDX-License-Identifier: GPL-2.0-only
#define _GNU_SOURCE
#include "controls.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/timex.h>
#include <unistd.h>

#include "support.h"

#define FEATURES    "/sys/kernel/debug/sched/features"
#define CLOCKSOURCE "/sys/devices/system/clocksource/clocksource0/"

/* The first version of struct sched_attr, which only newer C libraries declare. */
struct policy {
	uint32_t size, policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t runtime, deadline, period;
};

/* The C library would count the empty slots that a server's firmware lists as well. */
int cpu_count(void)
{
	char present[256];
	int last = 0;

	read_text("/sys/devices/system/cpu/present", present, sizeof(present));
	sscanf(present, "0-%d", &last);
	return last + 1;
}

long long context_switches(void)
{
	FILE *file = fopen("/proc/stat", "re");
	long long count = -1;
	char line[256];

	need(file, "/proc/stat");
	while (fgets(line, sizeof(line), file) && sscanf(line, "ctxt %lld", &count) != 1)
		;
	fclose(file);
	if (count < 0)
		fail("/proc/stat counts no context switches");
	return count;
}

bool try_pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (!sched_setaffinity(0, sizeof(set), &set))
		return true;
	need(errno == EINVAL, "sched_setaffinity");
	return false;
}

void pin(int cpu)
{
	if (!try_pin(cpu))
		fail("cannot run on CPU %d", cpu);
}

void set_cpu_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	write_text(path, online ? "1" : "0");
}

void set_other_cpus_online(bool online)
{
	for (int cpu = cpu_count() - 1; cpu > 0; cpu--)
		set_cpu_online(cpu, online);
}

bool sched_feature(const char *name)
{
	char text[2048], *rest = text, *word;

	read_text(FEATURES, text, sizeof(text));
	while ((word = strsep(&rest, " "))) {
		if (!strcmp(word, name))
			return true;
	}
	return false;
}

void set_hrtick(bool on)
{
	if (sched_feature("HRTICK") == on && sched_feature("HRTICK_DL") == on)
		return;
	set_other_cpus_online(false);
	write_text(FEATURES, on ? "HRTICK" : "NO_HRTICK");
	write_text(FEATURES, on ? "HRTICK_DL" : "NO_HRTICK_DL");
	set_other_cpus_online(true);
}

void available_clocksources(struct clocksources *sources)
{
	char text[512], *rest = text, *word;

	read_text(CLOCKSOURCE "available_clocksource", text, sizeof(text));
	sources->count = 0;
	while ((word = strsep(&rest, " ")) && *word && sources->count < ARRAY_SIZE(sources->name))
		snprintf(sources->name[sources->count++], CLOCKSOURCE_NAME_SIZE, "%.31s", word);
}

void current_clocksource(char name[CLOCKSOURCE_NAME_SIZE])
{
	read_text(CLOCKSOURCE "current_clocksource", name, CLOCKSOURCE_NAME_SIZE);
}

void set_clocksource(const char *name)
{
	char current[CLOCKSOURCE_NAME_SIZE];

	current_clocksource(current);
	if (!strcmp(current, name))
		return;
	set_other_cpus_online(false);
	write_text(CLOCKSOURCE "current_clocksource", name);
	set_other_cpus_online(true);
	current_clocksource(current);
	if (strcmp(current, name) != 0)
		fail("the clocksource is %s after a change to %s", current, name);
}

void step_realtime(int64_t ns)
{
	struct timespec time = to_timespec(now(CLOCK_REALTIME) + ns);

	need(!clock_settime(CLOCK_REALTIME, &time), "clock_settime");
}

void steer_clock(long ppm)
{
	/* The length of a 10 ms tick, in microseconds, moves in steps of 100 ppm. */
	struct timex change = {
		.modes = ADJ_TICK | ADJ_FREQUENCY,
		.tick = 10000 + ppm / 100,
		.freq = ppm % 100 * 65536,
	};

	need(adjtimex(&change) >= 0, "adjtimex");
}

static void set_policy(struct policy policy)
{
	policy.size = sizeof(policy);
	need(!syscall(SYS_sched_setattr, 0, &policy, 0), "sched_setattr");
}

void set_fair_slice(int64_t slice)
{
	set_policy((struct policy){
		.policy = SCHED_OTHER,
		.nice = getpriority(PRIO_PROCESS, 0),
		.runtime = slice,
	});
}

int64_t fair_slice(void)
{
	struct policy policy = { 0 };

	need(!syscall(SYS_sched_getattr, 0, &policy, sizeof(policy), 0), "sched_getattr");
	return policy.runtime;
}

void set_fifo(void)
{
	set_policy((struct policy){ .policy = SCHED_FIFO, .priority = 1 });
}

void set_deadline(int64_t runtime, int64_t period)
{
	set_policy((struct policy){
		.policy = SCHED_DEADLINE,
		.runtime = runtime,
		.deadline = period,
		.period = period,
	});
}
