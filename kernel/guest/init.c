// SPDX-License-Identifier: GPL-2.0-only
/*
 * The guest's init: run the programs listed in /jobs, report to the host, power off.
 *
 * /jobs holds each program's argument count and then its arguments, every one ended by a NUL.
 * Reports go to a virtio port, which keeps them apart from the kernel's console. Each is a type
 * byte, a 32-bit little-endian length and that many bytes. src/schedlab/kernel/guest.py is the
 * other side of both formats.
 */
#define _GNU_SOURCE
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

enum report {
	REPORT_BOOTED = 'B', /* the kernel's release and the number of online CPUs */
	REPORT_STDOUT = 'O',
	REPORT_STDERR = 'E',
	REPORT_EXIT = 'X', /* the exit code, as a shell gives it */
	REPORT_DONE = 'D', /* the kernel's taint */
};

static int port, kmsg;

/* The kernel panics when init exits, and the host shows the console. */
static void need(bool ok, const char *what)
{
	if (ok)
		return;
	perror(what);
	exit(EXIT_FAILURE);
}

static void send_bytes(const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(port, (const char *)data + done, size - done);

		need(written > 0, "write to the host");
		done += written;
	}
}

static void report(enum report type, const void *data, size_t size)
{
	uint32_t length = htole32(size);
	char header[1 + sizeof(length)] = { (char)type };

	memcpy(header + 1, &length, sizeof(length));
	send_bytes(header, sizeof(header));
	send_bytes(data, size);
}

static void mount_file_systems(void)
{
	static const struct {
		const char *type, *path;
	} mounts[] = {
		{ "devtmpfs", "/dev" },
		{ "proc", "/proc" },
		{ "sysfs", "/sys" },
		{ "debugfs", "/sys/kernel/debug" },
		{ "tracefs", "/sys/kernel/tracing" },
		{ "tmpfs", "/tmp" },
	};

	for (size_t i = 0; i < sizeof(mounts) / sizeof(mounts[0]); i++) {
		mkdir(mounts[i].path, 0755);
		need(!mount(mounts[i].type, mounts[i].path, mounts[i].type, 0, NULL),
		     mounts[i].path);
	}
}

/* The port appears some time after its driver has started. */
static void open_port(void)
{
	glob_t found;

	while (glob("/dev/vport*p1", 0, NULL, &found))
		usleep(10000);
	port = open(found.gl_pathv[0], O_WRONLY | O_CLOEXEC);
	need(port >= 0, found.gl_pathv[0]);
	globfree(&found);
}

/* x86 changes from its early clocksource about a second after boot, and may patch text then. */
static void wait_for_clocksource(void)
{
	static const char path[] =
		"/sys/devices/system/clocksource/clocksource0/current_clocksource";
	int fd = open(path, O_RDONLY);

	for (;;) {
		char name[32] = "";

		need(fd >= 0 && pread(fd, name, sizeof(name) - 1, 0) > 0, path);
		if (strcmp(name, "tsc-early\n") != 0)
			break;
		usleep(50000);
	}
	close(fd);
}

/* The kernel boots on one CPU, so that it has patched its own text before the others run. */
static void start_cpus(void)
{
	glob_t found;

	if (glob("/sys/devices/system/cpu/cpu[1-9]*/online", 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int fd = open(found.gl_pathv[i], O_WRONLY);

		need(fd >= 0 && write(fd, "1", 1) == 1, found.gl_pathv[i]);
		close(fd);
	}
	globfree(&found);
}

static void report_booted(void)
{
	struct utsname name;
	char text[128];

	need(!uname(&name), "uname");
	report(REPORT_BOOTED, text,
	       snprintf(text, sizeof(text), "%s %ld", name.release, sysconf(_SC_NPROCESSORS_ONLN)));
}

static void report_done(void)
{
	int fd = open("/proc/sys/kernel/tainted", O_RDONLY);
	char text[32];
	ssize_t size = read(fd, text, sizeof(text));

	need(size > 0, "tainted");
	close(fd);
	report(REPORT_DONE, text, size);
}

static pid_t start_job(char **argv, int out, int err)
{
	pid_t pid = fork();

	need(pid >= 0, "fork");
	if (pid)
		return pid;

	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	dup2(err, STDERR_FILENO);
	execv(argv[0], argv);
	perror(argv[0]);
	_exit(127);
}

/* Pass output on until both pipes are closed. What a job leaves running is killed when it ends. */
static void forward_output(pid_t pid, int out, int err)
{
	struct pollfd fds[] = {
		{ .fd = out, .events = POLLIN },
		{ .fd = err, .events = POLLIN },
		{ .fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN },
	};
	char data[4096];

	need(fds[2].fd >= 0, "pidfd_open");
	while (fds[0].fd >= 0 || fds[1].fd >= 0 || fds[2].fd >= 0) {
		need(poll(fds, 3, -1) > 0, "poll");
		if (fds[2].revents) {
			kill(-1, SIGKILL);
			close(fds[2].fd);
			fds[2].fd = -1;
		}
		for (int i = 0; i < 2; i++) {
			ssize_t size = fds[i].revents ? read(fds[i].fd, data, sizeof(data)) : -1;

			if (size > 0) {
				report(i ? REPORT_STDERR : REPORT_STDOUT, data, size);
			} else if (!size) {
				close(fds[i].fd);
				fds[i].fd = -1;
			}
		}
	}
}

static void run_job(char **argv)
{
	static const char marker[] = "<5>schedlab: next job\n";
	int out[2], err[2], status;
	uint8_t code;
	pid_t pid;

	/* In the kernel's log, this line shows which job a warning belongs to. */
	need(write(kmsg, marker, strlen(marker)) > 0, "/dev/kmsg");
	need(!pipe2(out, O_CLOEXEC) && !pipe2(err, O_CLOEXEC), "pipe");
	pid = start_job(argv, out[1], err[1]);
	close(out[1]);
	close(err[1]);
	forward_output(pid, out[0], err[0]);

	need(waitpid(pid, &status, 0) == pid, "waitpid");
	while (wait(NULL) > 0)
		;
	code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	report(REPORT_EXIT, &code, sizeof(code));
}

static char *read_field(FILE *file)
{
	char *field = NULL;
	size_t size = 0;

	if (getdelim(&field, &size, '\0', file) >= 0)
		return field;
	free(field);
	return NULL;
}

static void run_jobs(void)
{
	FILE *jobs = fopen("/jobs", "re");
	char *count;

	need(jobs, "/jobs");
	while ((count = read_field(jobs))) {
		size_t argc = strtoul(count, NULL, 10);
		char **argv = calloc(argc + 1, sizeof(*argv));

		need(argv, "calloc");
		for (size_t i = 0; i < argc; i++)
			argv[i] = read_field(jobs);
		need(argv[0], "/jobs");
		run_job(argv);
		for (size_t i = 0; i < argc; i++)
			free(argv[i]);
		free(argv);
		free(count);
	}
	fclose(jobs);
}

int main(void)
{
	mount_file_systems();
	kmsg = open("/dev/kmsg", O_WRONLY | O_CLOEXEC);
	need(kmsg >= 0, "/dev/kmsg");
	open_port();
	wait_for_clocksource();
	start_cpus();
	report_booted();
	run_jobs();
	report_done();
	reboot(RB_POWER_OFF);
	return EXIT_FAILURE;
}
