// SPDX-License-Identifier: GPL-2.0-only
/*
 * Run a program, and leave none of its processes behind: not when it ends, not when its time is
 * up, and not when this one is told to stop. A POSIX shell can promise none of that.
 *
 * With --nobody, root runs the program as the user nobody, which PostgreSQL insists on.
 */
#define _GNU_SOURCE
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/experiment.h"

#define SYNOPSIS       "SECONDS [--nobody] PROGRAM [ARGUMENT...]"
#define NOBODY	       65534
#define EXIT_TIMED_OUT 124

static _Noreturn void start(char **argv, const sigset_t *blocked)
{
	setpgid(0, 0);
	sigprocmask(SIG_UNBLOCK, blocked, NULL);
	if (!strcmp(*argv, "--nobody")) {
		argv++;
		if (!geteuid())
			need(!setgroups(0, NULL) && !setgid(NOBODY) && !setuid(NOBODY),
			     "become nobody");
	}
	if (!*argv)
		usage(SYNOPSIS);
	execvp(*argv, argv);
	fail_with_errno(*argv);
}

/* It stays a zombie, so that no other process group can get its number. */
static bool has_ended(pid_t pid)
{
	siginfo_t info = { 0 };

	need(!waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT), "waitid");
	return info.si_pid;
}

int main(int argc, char **argv)
{
	static const int awaited[] = { SIGCHLD, SIGALRM, SIGTERM };
	int received, code;
	sigset_t signals;
	long seconds;
	pid_t pid;

	if (argc < 3)
		usage(SYNOPSIS);
	seconds = number_argument(argv[1], SYNOPSIS);
	sigemptyset(&signals);
	for (int i = 0; i < ARRAY_SIZE(awaited); i++)
		sigaddset(&signals, awaited[i]);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_PDEATHSIG, SIGTERM);

	pid = fork();
	need(pid >= 0, "fork");
	if (!pid)
		start(argv + 2, &signals);
	/* On both sides, so that the group exists whichever runs first. */
	setpgid(pid, pid);

	alarm(seconds);
	do {
		sigwait(&signals, &received);
	} while (received == SIGCHLD && !has_ended(pid));

	kill(-pid, SIGKILL);
	code = wait_for_child(pid);
	while (waitpid(-pid, NULL, 0) > 0)
		;
	if (received != SIGALRM)
		return code;
	fprintf(stderr, "not finished after %ld s\n", seconds);
	return EXIT_TIMED_OUT;
}
