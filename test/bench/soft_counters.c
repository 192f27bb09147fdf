// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded, this gives a machine with no PMU one counter: "cycles" are the task's nanoseconds.
 * With ONLY_PMU in the environment, an event must name that PMU, as on a hybrid machine.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>

#define NR_SYSCALL_ARGS 6

__attribute__((visibility("default"))) long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	long arg[NR_SYSCALL_ARGS];
	va_list args;

	va_start(args, number);
	for (int i = 0; i < NR_SYSCALL_ARGS; i++)
		arg[i] = va_arg(args, long);
	va_end(args);

	if (number == SYS_perf_event_open) {
		struct perf_event_attr *attr = (struct perf_event_attr *)arg[0];
		const char *pmu = getenv("ONLY_PMU");

		if ((attr->config & PERF_HW_EVENT_MASK) != PERF_COUNT_HW_CPU_CYCLES ||
		    (pmu && attr->config >> PERF_PMU_TYPE_SHIFT != strtoul(pmu, NULL, 10))) {
			errno = ENOENT;
			return -1;
		}
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = PERF_COUNT_SW_TASK_CLOCK;
	}
	return real(number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
}
