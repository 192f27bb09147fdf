// SPDX-License-Identifier: GPL-2.0-only
#include "converter.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "trace_fail.h"

#define POLL_MS	   250
#define PIPE_BYTES 1048576
#define LOG_SHOWN  160

struct child {
	struct byte_source source;
	const struct converter *converter;
	pid_t pid; /* 0 once it has been waited for */
	int text, log;
};

/* The limit is on top of what the parent had: sanitizers map terabytes. */
static void limit_memory(void)
{
	FILE *status = fopen("/proc/self/status", "re");
	rlim_t wanted = CONVERTER_MEMORY;
	struct rlimit limit;
	char line[128];

	if (!status)
		return;
	while (fgets(line, sizeof(line), status)) {
		if (strncmp(line, "VmData:", 7) == 0)
			wanted += 1024 * strtoull(line + 7, NULL, 10);
	}
	fclose(status);
	if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur > wanted) {
		limit.rlim_cur = wanted;
		setrlimit(RLIMIT_DATA, &limit);
	}
}

static int above_standard_streams(int fd)
{
	return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static __attribute__((noreturn)) void run_child(const struct child *child, int file, int out)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGPIPE };
	int log = above_standard_streams(child->log);
	bool converted;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	for (size_t i = 0; i < sizeof(signals) / sizeof(signals[0]); i++)
		signal(signals[i], SIG_DFL);
	limit_memory();
	__fpurge(stdout);

	close(child->text);
	out = above_standard_streams(out);
	file = above_standard_streams(file);
	converted = dup2(file, STDIN_FILENO) >= 0 && dup2(log, STDOUT_FILENO) >= 0 &&
		    dup2(log, STDERR_FILENO) >= 0 && child->converter->convert(out);
	fflush(stdout);
	_exit(converted ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Returns its wait status, or -1. */
static int reap(struct child *child)
{
	int status = -1;

	TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0));
	child->pid = 0;
	return status;
}

static const char *last_log_line(const struct child *child, char text[LOG_SHOWN + 1])
{
	off_t start = MAX(lseek(child->log, 0, SEEK_END) - LOG_SHOWN, 0);
	ssize_t length = pread(child->log, text, LOG_SHOWN, start);

	while (length > 0 && (unsigned char)text[length - 1] <= ' ')
		length--;
	if (length <= 0)
		return "it gave no reason";
	text[length] = '\0';
	for (; length && text[length - 1] != '\n'; length--) {
		if (text[length - 1] < ' ' || text[length - 1] > '~')
			text[length - 1] = '?';
	}
	return text + length + strspn(text + length, " ");
}

static bool ended_well(struct child *child)
{
	const struct converter *converter = child->converter;
	char text[LOG_SHOWN + 1];
	int status = reap(child);

	if (status > 0 && WIFSIGNALED(status))
		return trace_fail(child->source.error, 0, converter->hint,
				  "the file seems cut short or damaged: %s ended with signal %d",
				  converter->name, WTERMSIG(status));
	return !status || trace_fail(child->source.error, 0, converter->hint,
				     "%s could not read this file: %s", converter->name,
				     last_log_line(child, text));
}

static time_t cpu_seconds(pid_t pid)
{
	struct timespec time = { 0 };
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) == 0)
		clock_gettime(clock, &time);
	return time.tv_sec;
}

static bool text_arrives(const struct child *child)
{
	struct pollfd text = { .fd = child->text, .events = POLLIN };

	return poll(&text, 1, POLL_MS) > 0;
}

/* CPU time tells a child that spins from one on a slow disk or a busy machine. */
static bool wait_for_text(struct child *child)
{
	const struct converter *converter = child->converter;
	time_t since;

	if (text_arrives(child))
		return true;
	since = cpu_seconds(child->pid);
	while (!text_arrives(child)) {
		if (cpu_seconds(child->pid) - since > (time_t)converter->patience)
			return trace_fail(child->source.error, 0, converter->hint,
					  "%s got no further in this file in %u s of CPU time",
					  converter->name, converter->patience);
	}
	return true;
}

static ssize_t child_read(struct byte_source *source, char *out, size_t size)
{
	struct child *child = (struct child *)source;
	ssize_t got;

	if (!child->pid || !wait_for_text(child))
		return -1;
	got = TEMP_FAILURE_RETRY(read(child->text, out, size));
	if (got < 0)
		trace_fail(source->error, 0, child->converter->hint, "cannot read from %s: %s",
			   child->converter->name, strerror(errno));
	return got || ended_well(child) ? got : -1;
}

static void child_release(struct byte_source *source)
{
	struct child *child = (struct child *)source;

	if (child->pid > 0) {
		kill(child->pid, SIGKILL);
		reap(child);
	}
	if (child->text >= 0)
		close(child->text);
	if (child->log >= 0)
		close(child->log);
}

static bool spawn(struct child *child, int file)
{
	int ends[2], cause;

	child->log = memfd_create("converter-log", MFD_CLOEXEC);
	if (child->log < 0 || pipe2(ends, O_CLOEXEC))
		return false;
	child->text = ends[0];
	/* Only for speed, so it may fail. */
	fcntl(child->text, F_SETPIPE_SZ, PIPE_BYTES);

	child->pid = fork();
	if (child->pid == 0)
		run_child(child, file, ends[1]);
	cause = errno;
	close(ends[1]);
	errno = cause;
	return child->pid > 0;
}

struct byte_source *converter_start(struct byte_source *binary, const struct converter *converter)
{
	static const struct byte_source_ops ops = {
		.read = child_read,
		.release = child_release,
		.is_sorted = true,
	};
	struct child *child = byte_source_stack(binary, &ops, sizeof(*child));
	int file;

	if (!child)
		return NULL;
	child->converter = converter;
	child->text = child->log = -1;
	file = byte_source_as_file(binary);
	if (file >= 0) {
		if (!spawn(child, file))
			trace_fail(binary->error, 0, "Raise the limit that this names.",
				   "cannot start %s: %s", converter->name, strerror(errno));
		close(file);
	}
	if (child->pid > 0)
		return &child->source;
	byte_source_close(&child->source);
	return NULL;
}
