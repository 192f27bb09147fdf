// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bring a machine back from a test kernel that nobody can reach: one without its root or its
 * network, or one whose user has gone. The boot was one-time, so any reboot will do.
 *
 * The kernel starts this in place of the initramfs's /init, and passes schedlab_guard=SECONDS in the
 * environment. A child stays behind and reboots after that long. SIGUSR1 holds it off for as long as
 * the sender lives, and then the time starts again.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/experiment.h"

#define SYNOPSIS	 "is for the kernel's rdinit=, with schedlab_guard=SECONDS"
#define SHUTDOWN_SECONDS 60
#define SYNC_SECONDS	 10

static void wait_for_exit(pid_t pid)
{
	struct pollfd process = { .fd = syscall(SYS_pidfd_open, pid, 0), .events = POLLIN };

	if (process.fd < 0)
		return;
	while (poll(&process, 1, -1) < 0)
		;
	close(process.fd);
}

static void wait_until_abandoned(long seconds)
{
	struct timespec limit = { .tv_sec = seconds };
	siginfo_t sender;
	sigset_t hold;

	sigemptyset(&hold);
	sigaddset(&hold, SIGUSR1);
	for (;;) {
		if (sigtimedwait(&hold, &sender, &limit) > 0)
			wait_for_exit(sender.si_pid);
		else if (errno == EAGAIN)
			return;
	}
}

/* Init takes SIGINT for Ctrl-Alt-Del. In an initramfs, or with a dead disk, nothing comes of it. */
static _Noreturn void restart(void)
{
	kill(1, SIGINT);
	sleep(SHUTDOWN_SECONDS);
	if (!fork()) {
		sync();
		_exit(0);
	}
	sleep(SYNC_SECONDS);
	reboot(RB_AUTOBOOT);
	_exit(1);
}

static _Noreturn void guard(long seconds, char *name)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	/* systemd kills what is left of an initramfs, unless it is marked so. */
	name[0] = '@';
	prctl(PR_SET_NAME, "schedlab-guard");
	setsid();
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		close(fd);
	wait_until_abandoned(seconds);
	restart();
}

int main(int argc, char **argv)
{
	const char *text = getenv("schedlab_guard");
	long seconds;
	pid_t pid;

	if (getpid() != 1 || !argc || !text)
		usage(SYNOPSIS);
	seconds = number_argument(text, SYNOPSIS);
	pid = fork();
	need(pid >= 0, "fork");
	if (!pid)
		guard(seconds, argv[0]);
	argv[0] = "/init";
	execv(argv[0], argv);
	fail_with_errno(argv[0]);
}
