// SPDX-License-Identifier: GPL-2.0-only
#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIGNAL_EXIT_BASE 128

static sigset_t held, before;

static bool id_from_environment(const char *name, unsigned int *id)
{
	const char *text = getenv(name);
	char *end;

	if (!text)
		return false;
	*id = strtoul(text, &end, 10);
	return end != text && !*end;
}

bool sudo_user(uid_t *uid, gid_t *gid)
{
	return geteuid() == 0 && id_from_environment("SUDO_UID", uid) && *uid != 0 &&
	       id_from_environment("SUDO_GID", gid);
}

void command_hold_signals(void)
{
	const int signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGCHLD };

	sigemptyset(&held);
	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
		sigaddset(&held, signals[i]);
	sigprocmask(SIG_BLOCK, &held, &before);
	/* If the caller had it ignored, the child would leave no status. */
	signal(SIGCHLD, SIG_DFL);
}

/* Returns only on failure. */
static void become_command(char **argv, int output)
{
	uid_t uid;
	gid_t gid;

	if (sudo_user(&uid, &gid) && (setgroups(1, &gid) || setgid(gid) || setuid(uid)))
		return;
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (dup2(output, STDOUT_FILENO) >= 0)
		execvp(argv[0], argv);
}

static int wait_for(pid_t child)
{
	siginfo_t info;
	int status;

	while (waitpid(child, &status, WNOHANG) == 0) {
		/* What the terminal sends has reached the child too. */
		if (sigwaitinfo(&held, &info) > 0 && info.si_signo != SIGCHLD &&
		    info.si_code != SI_KERNEL)
			kill(child, info.si_signo);
	}
	return WIFSIGNALED(status) ? SIGNAL_EXIT_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

int command_run(char **argv, int output)
{
	int report[2], error = 0, code = -1;
	pid_t child;

	if (pipe2(report, O_CLOEXEC))
		return -1;
	child = fork();
	if (child == 0) {
		become_command(argv, output);
		error = errno;
		_exit(write(report[1], &error, sizeof(error)) < 0);
	}
	if (child < 0)
		error = errno;
	close(report[1]);
	if (child > 0) {
		code = wait_for(child);
		if (read(report[0], &error, sizeof(error)) <= 0)
			error = 0;
	}
	close(report[0]);
	errno = error;
	return error ? -1 : code;
}
