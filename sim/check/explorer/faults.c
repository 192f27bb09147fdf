// SPDX-License-Identifier: GPL-2.0-only
/* A crash or an endless loop in checked code is a counterexample like any other. */
#include <signal.h>
#include <string.h>
#include <sys/time.h>

#include "explorer.h"

#define WATCHDOG_CPU_SECONDS 1

static void on_fault(int signal)
{
	machine_fail("CRASH", "the code dies of SIG%s", sigabbrev_np(signal));
}

/* Counts CPU time, so that a busy host cannot set it off. */
static void on_watchdog(int signal)
{
	static u64 last_seen;

	if ((machine.step || machine.in_scenario) && machine.nr_steps == last_seen)
		machine_fail("PROGRESS", "a loop neither ends nor touches shared memory");
	last_seen = machine.nr_steps;
}

void faults_init(void)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP };
	static char handler_stack[128 << 10];
	const stack_t stack = { .ss_sp = handler_stack, .ss_size = sizeof(handler_stack) };
	const struct itimerval period = { { WATCHDOG_CPU_SECONDS, 0 },
					  { WATCHDOG_CPU_SECONDS, 0 } };
	/* The handlers leave by longjmp(), and a signal frame must not dirty a checked stack. */
	struct sigaction action = { .sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESTART };

	sigaltstack(&stack, NULL);
	action.sa_handler = on_fault;
	for (size_t i = 0; i < sizeof(faults) / sizeof(faults[0]); i++)
		sigaction(faults[i], &action, NULL);
	action.sa_handler = on_watchdog;
	sigaction(SIGVTALRM, &action, NULL);
	setitimer(ITIMER_VIRTUAL, &period, NULL);
}
