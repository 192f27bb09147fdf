// SPDX-License-Identifier: GPL-2.0-only
/* A crash or an endless loop in checked code is a counterexample like any other. */
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "explorer.h"

#define WATCHDOG_CPU_SECONDS 1

/* The builder puts this over each instruction of a Linux tree that only a kernel may run. */
#define INVALID_OPCODE 0x06

/* Only a Linux tree's program has these. */
extern char check_unmodelled_start[] __attribute__((weak));
extern char check_unmodelled_end[] __attribute__((weak));

static void give_up_at(uintptr_t address)
{
	machine.unmodelled = address;
	machine_give_up(ESCAPE_LIMIT, "the code uses something that is not modelled");
}

void faults_check_address(uintptr_t address)
{
	percpu_check_exists(address);
	poison_check_pointer(address);
	if (address >= (uintptr_t)check_unmodelled_start &&
	    address < (uintptr_t)check_unmodelled_end)
		give_up_at(address);
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
	poison_settle(NULL);
	machine.access_pc = 0;
	faults_check_address((uintptr_t)info->si_addr);
	if (signal == SIGILL && *(const u8 *)info->si_addr == INVALID_OPCODE)
		give_up_at((uintptr_t)info->si_addr);
	machine_fail("CRASH", "the code dies of SIG%s", sigabbrev_np(signal));
}

/* Counts CPU time, so that a busy host cannot set it off. */
static void on_watchdog(int signal, siginfo_t *info, void *context)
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
	struct sigaction action = { .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART };

	mprotect(check_unmodelled_start, check_unmodelled_end - check_unmodelled_start, PROT_NONE);
	sigaltstack(&stack, NULL);
	action.sa_sigaction = on_fault;
	for (size_t i = 0; i < sizeof(faults) / sizeof(faults[0]); i++)
		sigaction(faults[i], &action, NULL);
	action.sa_sigaction = on_watchdog;
	sigaction(SIGVTALRM, &action, NULL);
	setitimer(ITIMER_VIRTUAL, &period, NULL);
}
