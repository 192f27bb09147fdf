// SPDX-License-Identifier: GPL-2.0-only
/*
 * Run a program, and print as one line of JSON what the timers did meanwhile.
 *
 * Probes count in the same way on any kernel. A device write is a call of
 * clockevents_program_event(). An interrupt is empty if it runs no timer and does not raise the
 * hrtimer softirq. The counters of /proc/timer_list follow, as far as the kernel has them.
 *
 * This patches kernel text, which multi-threaded emulation of x86 may not survive.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/controls.h"
#include "lib/support.h"
#include "lib/timer_list.h"

#define TRACEFS "/sys/kernel/tracing"
/* Writes are too many to record. Their instance stays off, and the probe counts its own hits. */
#define WRITES		"instances/schedlab_writes"
#define INTERRUPTS	"instances/schedlab_interrupts"
#define HRTIMER_SOFTIRQ "8"

struct interrupts {
	long long all, empty;
};

/* Append, since truncating this file removes everyone's probes. */
static void edit_probes(const char *command)
{
	int fd = open("kprobe_events", O_WRONLY | O_APPEND);

	need(fd >= 0 && write(fd, command, strlen(command)) > 0, command);
	close(fd);
}

static void add_probes(void)
{
	need(!mkdir(WRITES, 0700) && !mkdir(INTERRUPTS, 0700), "add a trace instance");
	write_text(WRITES "/tracing_on", "0");
	write_text(INTERRUPTS "/tracing_on", "0");
	write_text(INTERRUPTS "/buffer_size_kb", "8192");
	edit_probes("p:schedlab/device_write clockevents_program_event");
	edit_probes("p:schedlab/timer_interrupt hrtimer_interrupt");
	write_text(INTERRUPTS "/events/irq/softirq_raise/filter", "vec == " HRTIMER_SOFTIRQ);
	write_text(INTERRUPTS "/events/irq/softirq_raise/enable", "1");
	write_text(INTERRUPTS "/events/timer/hrtimer_expire_entry/enable", "1");
	write_text(INTERRUPTS "/events/schedlab/timer_interrupt/enable", "1");
	write_text(WRITES "/events/schedlab/device_write/enable", "1");
}

static void remove_probes(void)
{
	need(!rmdir(WRITES) && !rmdir(INTERRUPTS), "remove a trace instance");
	edit_probes("-:schedlab/device_write");
	edit_probes("-:schedlab/timer_interrupt");
}

static long long device_writes(void)
{
	FILE *file = fopen("kprobe_profile", "r");
	long long hits = -1, misses = 0;
	char line[256];

	need(file, "kprobe_profile");
	while (fgets(line, sizeof(line), file))
		sscanf(line, " device_write %lld %lld", &hits, &misses);
	fclose(file);
	if (hits < 0 || misses)
		fail("the probe of device writes is gone, or missed some");
	return hits;
}

static void add_interrupts_of(int cpu, struct interrupts *interrupts)
{
	char path[128], line[512];
	bool nothing_yet = false;
	FILE *file;

	snprintf(path, sizeof(path), INTERRUPTS "/per_cpu/cpu%d/stats", cpu);
	read_text(path, line, sizeof(line));
	if (!strstr(line, "\noverrun: 0\n"))
		fail("the trace of CPU %d lost events", cpu);

	snprintf(path, sizeof(path), INTERRUPTS "/per_cpu/cpu%d/trace", cpu);
	file = fopen(path, "r");
	need(file, path);
	while (fgets(line, sizeof(line), file)) {
		if (strstr(line, " timer_interrupt: ")) {
			interrupts->all++;
			interrupts->empty += nothing_yet;
			nothing_yet = true;
		} else if (line[0] != '#') {
			nothing_yet = false;
		}
	}
	fclose(file);
}

int main(int argc, char **argv)
{
	struct interrupts interrupts = { 0 };
	struct timer_list start, list;
	long long writes, switches, elapsed;
	char *program;
	int code;

	if (argc < 2 || argv[1][0] == '-')
		usage("PROGRAM [ARGUMENT...]");
	program = realpath(argv[1], NULL);
	need(program, argv[1]);
	argv[1] = program;
	need(!chdir(TRACEFS), TRACEFS);
	add_probes();

	timer_list_read(ALL_CPUS, &start);
	write_text(INTERRUPTS "/tracing_on", "1");
	writes = device_writes();
	switches = context_switches();
	elapsed = now(CLOCK_MONOTONIC);
	code = run_program(argv + 1);
	elapsed = now(CLOCK_MONOTONIC) - elapsed;
	switches = context_switches() - switches;
	writes = device_writes() - writes;
	write_text(INTERRUPTS "/tracing_on", "0");
	timer_list_since(&start, ALL_CPUS, &list);

	for (int cpu = 0; cpu < cpu_count(); cpu++)
		add_interrupts_of(cpu, &interrupts);
	remove_probes();
	free(program);

	printf("{\"format_version\": 1, \"switches\": %lld, \"device_writes\": %lld, ", switches,
	       writes);
	printf("\"interrupts\": %lld, \"empty_interrupts\": %lld", interrupts.all,
	       interrupts.empty);
	printf(", \"elapsed_ns\": %lld", elapsed);
	for (int i = 0; i < NR_TIMER_COUNTERS; i++) {
		if (list.counter[i] != NOT_COUNTED)
			printf(", \"%s\": %lld", timer_counter_names[i], list.counter[i]);
	}
	puts("}");
	return code;
}
