// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two ways in which a failed exec leaves stock Linux 7.3 without a free concurrency ID. A CPU then
 * spins for ever with interrupts off, so this is for a guest only. sim/check/known/cid has both.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/controls.h"
#include "lib/support.h"
#include "lib/timers.h"

#define TEXT	   "/tmp/not-a-program"
#define SCRIPT	   "/tmp/script"
#define STACK_SIZE (64 << 10)
#define ROUNDS	   300

static void make_executable(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0755);

	need(fd >= 0 && write(fd, text, strlen(text)) > 0 && !close(fd), path);
}

/* It returns late, when no binary format has taken the file. */
static int fail_to_exec(void *path)
{
	char *const argv[] = { path, NULL };

	execv(path, argv);
	return errno != ENOEXEC;
}

static long visit_round(struct worker *worker)
{
	(void)worker;
	usleep(1000);
	return 1;
}

static const struct load visitor = { .name = "visits", .round = visit_round };

static void test_revived(void)
{
	int cpus = cpu_count();

	/* With more, the CPUs give their IDs back while two threads are left. */
	if (cpus != 2 && cpus != 3)
		skip_all("it needs --cpus 2 or 3");
	tap_plan(1);
	tap_begin("threads start after the last one has failed to exec");
	/* More threads than CPUs, so that each CPU comes to own an ID. */
	for (int i = 0; i < 2 * cpus; i++)
		workers_add(&visitor, i % cpus, 5);
	workers_run(0, PATIENCE_SECONDS);
	/* A thread leaves its mm only after it has woken its joiner. */
	sleep(1);
	need(!fail_to_exec(TEXT), "fail to exec");
	for (int i = 1; i < cpus; i++)
		workers_add(&visitor, ANY_CPU, 1);
	workers_run(0, PATIENCE_SECONDS);
	tap_pass();
}

static int sleep_until_killed(void *unused)
{
	(void)unused;
	return pause();
}

/* A process of its own in this mm, since an exec keeps threads from cloning. */
static pid_t share_mm(int (*function)(void *), void *argument)
{
	char *stack = malloc(STACK_SIZE);
	pid_t pid;

	need(stack, "malloc");
	pid = clone(function, stack + STACK_SIZE, CLONE_VM | SIGCHLD, argument);
	need(pid > 0, "clone");
	return pid;
}

static int exec_on_last_cpu(void *path)
{
	pin(cpu_count() - 1);
	return fail_to_exec(path);
}

/* A lease on the script's interpreter holds the exec, while other tasks take every ID. */
static _Noreturn void join_a_full_mm(void)
{
	int lease = open(TEXT, O_RDONLY), others = cpu_count() - 1, code;
	pid_t joiner, sleepers[CPU_SETSIZE];
	sigset_t broken;

	sigemptyset(&broken);
	sigaddset(&broken, SIGIO);
	sigprocmask(SIG_BLOCK, &broken, NULL);
	need(lease >= 0 && !fcntl(lease, F_SETLEASE, F_WRLCK), "take a lease");
	joiner = share_mm(exec_on_last_cpu, SCRIPT);
	need(sigwaitinfo(&broken, NULL) == SIGIO, "wait for the exec");
	for (int i = 0; i < others; i++)
		sleepers[i] = share_mm(sleep_until_killed, NULL);
	need(!fcntl(lease, F_SETLEASE, F_UNLCK), "give up the lease");

	code = wait_for_child(joiner);
	for (int i = 0; i < others; i++) {
		kill(sleepers[i], SIGKILL);
		wait_for_child(sleepers[i]);
	}
	_exit(code);
}

static _Noreturn void preempt_last_cpu(void)
{
	unsigned int seed = 1;

	pin(cpu_count() - 1);
	set_fifo();
	for (;;)
		usleep(20 + rand_r(&seed) % 200);
}

static pid_t start(void (*function)(void))
{
	pid_t pid = fork();

	need(pid >= 0, "fork");
	if (!pid)
		function();
	return pid;
}

static void test_preempted(void)
{
	pid_t preempter = start(preempt_last_cpu);

	tap_plan(1);
	tap_begin("a failed exec is preempted as it returns to a full process");
	for (int i = 0; i < ROUNDS; i++) {
		if (wait_for_child(start(join_a_full_mm)))
			fail("round %d: the exec did not fail as planned", i);
	}
	kill(preempter, SIGKILL);
	tap_pass();
}

int main(int argc, char **argv)
{
	bool revived = argc == 2 && !strcmp(argv[1], "revived");

	if (!revived && (argc != 2 || strcmp(argv[1], "preempted") != 0))
		usage("revived | preempted");
	make_executable(TEXT, "Only text.\n");
	make_executable(SCRIPT, "#!" TEXT "\n");
	if (revived)
		test_revived();
	else
		test_preempted();
	return 0;
}
