// SPDX-License-Identifier: GPL-2.0-only
#include "watchdog.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include <machines.h>

#include "result.h"

#define PATIENCE_SECONDS 3

static struct sigaction earlier_actions[NSIG];
static int report_fd;

/* A @signal of 0 is a hang. The heap may be corrupt, so this does without json-c. */
static void report_fault(int signal)
{
	char text[200];
	int length = snprintf(text, sizeof(text),
			      "{\"fault\":{\"variant\":\"%s\",\"signal\":%d,\"operation\":%" PRIu64
			      ",\"line\":%" PRIu64 "}}\n",
			      variant_names[machine_call.variant], signal, machine_call.operation,
			      machine_call.line);

	if (write(report_fd, text, length) != length)
		_exit(EXIT_FAILURE);
}

/* The signal then takes its usual course, which may be a core or a sanitizer's report. */
static void on_crash(int signal)
{
	if (machine_call.running)
		report_fault(signal);
	sigaction(signal, &earlier_actions[signal], NULL);
	raise(signal);
}

/*
 * One operation may rightly take long on a large machine, but it took long to build
 * that machine too. So it has a few seconds more than all that came before it.
 */
static void on_cpu_second(int signal)
{
	static struct machine_call last;
	static unsigned int seconds, began;
	struct machine_call call = machine_call;

	seconds++;
	if (!call.running || !last.running || call.variant != last.variant ||
	    call.operation != last.operation)
		began = seconds;
	last = call;
	if (seconds - began >= PATIENCE_SECONDS + began) {
		report_fault(0);
		_exit(EXIT_FAILURE);
	}
}

void watchdog_start(int fd)
{
	static const int crashes[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT };
	static const struct itimerval each_second = { { .tv_sec = 1 }, { .tv_sec = 1 } };
	static char stack[1 << 16]; /* for after an endless recursion */
	struct sigaction action = { .sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESTART };

	report_fd = fd;
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	for (size_t i = 0; i < sizeof(crashes) / sizeof(*crashes); i++)
		sigaction(crashes[i], &action, &earlier_actions[crashes[i]]);
	action.sa_handler = on_cpu_second;
	sigaction(SIGVTALRM, &action, NULL);
	setitimer(ITIMER_VIRTUAL, &each_second, NULL);
}
