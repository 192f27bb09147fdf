// SPDX-License-Identifier: GPL-2.0-only
#include "recorder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tracefs.h"

#define NAME_PREFIX	      "schedlab_record_"
#define MAX_DEFAULT_BUFFER_MB 128
#define SHARE_OF_FREE_MEMORY  8
#define MAX_MASK_WORDS	      64 /* the longest array that a probe can fetch */

#define ROOT_HINT "Tracing needs root. Use sudo, or record in a guest with --qemu."

static bool failed(struct recorder *recorder, const char *what, const char *hint)
{
	bool refused = errno == EACCES || errno == EPERM;

	snprintf(recorder->problem, sizeof(recorder->problem), "cannot %s: %s", what,
		 strerror(errno));
	if (refused && geteuid() == 0)
		hint = "Kernel lockdown, or a container's limits, can keep even root from tracing.";
	else if (refused)
		hint = ROOT_HINT;
	recorder->hint = hint;
	return false;
}

/* The instance first, since a probe cannot go while it is enabled there. */
static void remove_recording(int root, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "instances/%s", name);
	unlinkat(root, path, AT_REMOVEDIR);
	for (size_t i = 0; i < nr_record_sources; i++) {
		if (record_sources[i].function)
			tracefs_write(root, "kprobe_events", "-:%s/%s\n", name,
				      record_sources[i].name);
	}
}

/* A recorder holds a lock on its instance, so one without it was left by a SIGKILL. */
static void remove_abandoned(int root, DIR *instances)
{
	const struct dirent *entry;

	while ((entry = readdir(instances))) {
		bool abandoned;
		int fd;

		if (strncmp(entry->d_name, NAME_PREFIX, strlen(NAME_PREFIX)) != 0)
			continue;
		fd = openat(dirfd(instances), entry->d_name, O_RDONLY | O_CLOEXEC);
		if (fd < 0)
			continue;
		abandoned = flock(fd, LOCK_EX | LOCK_NB) == 0;
		close(fd);
		if (abandoned)
			remove_recording(root, entry->d_name);
	}
}

static bool add_instance(struct recorder *recorder)
{
	int fd = openat(recorder->root, "instances", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *instances = fd < 0 ? NULL : fdopendir(fd);

	if (!instances)
		return failed(recorder, "open tracefs's instances", NULL);
	/* Or another recorder could find the new instance before it is locked. */
	flock(fd, LOCK_EX);
	remove_abandoned(recorder->root, instances);
	if (mkdirat(fd, recorder->name, 0700) == 0)
		recorder->instance = openat(fd, recorder->name, O_RDONLY | O_CLOEXEC);
	if (recorder->instance >= 0)
		flock(recorder->instance, LOCK_EX);
	else
		failed(recorder, "add a trace instance", NULL);
	closedir(instances);
	return recorder->instance >= 0;
}

/* Not the free pages alone: on a machine that has been up for long, the page cache has them. */
static uint64_t available_mb(void)
{
	FILE *meminfo = fopen("/proc/meminfo", "re");
	const char key[] = "MemAvailable:";
	uint64_t kb = 0;
	char line[128];

	while (meminfo && fgets(line, sizeof(line), meminfo)) {
		if (strncmp(line, key, strlen(key)) == 0)
			kb = strtoull(line + strlen(key), NULL, 10);
	}
	if (meminfo)
		fclose(meminfo);
	return kb / 1024;
}

static bool size_buffers(struct recorder *recorder, uint64_t wanted_mb)
{
	const char *hint = "Give a smaller --buffer.";
	uint64_t all_mb = available_mb() / recorder->cpus;

	if (!wanted_mb) {
		wanted_mb = all_mb / SHARE_OF_FREE_MEMORY ?: 1;
		if (wanted_mb > MAX_DEFAULT_BUFFER_MB)
			wanted_mb = MAX_DEFAULT_BUFFER_MB;
	}
	recorder->buffer_mb = wanted_mb;

	/* The kernel would hand out nearly all of it, and leave the rest to the OOM killer. */
	errno = ENOMEM;
	if (wanted_mb > all_mb / 2 ||
	    !tracefs_write(recorder->instance, "buffer_size_kb", "%" PRIu64, wanted_mb * 1024))
		return failed(recorder, "allocate the trace buffers", hint);
	return true;
}

/* A new instance inherits the global options, whatever someone has left them as. */
static bool set_options(struct recorder *recorder)
{
	static const char *const options[] = {
		/* These replace the text of an event, or its columns. */
		"noraw",
		"nohex",
		"nobin",
		"nofields",
		"nolatency-format",
		"noverbose",
		"noprintk-msg-only",
		"context-info",
		"irq-info",
		/* Threads that are older than the recording are known by this alone. */
		"record-tgid",
		/* These change how a field is printed. */
		"nosym-offset",
		"nosym-addr",
		"nobitmask-list",
		"hash-ptr",
		/* A stack after each event would fill the buffer. */
		"nostacktrace",
		"nouserstacktrace",
		/* A full buffer loses its oldest events, and the text shows where the rest begin. */
		"overwrite",
		"annotate",
	};

	for (size_t i = 0; i < sizeof(options) / sizeof(options[0]); i++) {
		/* EINVAL is for an option that this kernel does not have. */
		if (!tracefs_write(recorder->instance, "trace_options", "%s\n", options[i]) &&
		    errno != EINVAL)
			return failed(recorder, "set the trace options", NULL);
	}
	return true;
}

static bool enable(const struct recorder *recorder, const char *system, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "events/%s/%s/enable", system, name);
	return tracefs_write(recorder->instance, path, "1");
}

static bool add_probe(const struct recorder *recorder, const struct source *source)
{
	unsigned int words = (recorder->cpus + 63) / 64;
	char length[16] = "";

	if (source->ends_in_mask)
		snprintf(length, sizeof(length), "[%u]",
			 words < MAX_MASK_WORDS ? words : MAX_MASK_WORDS);
	return tracefs_write(recorder->root, "kprobe_events", "%c:%s/%s %s %s%s\n",
			     source->at_return ? 'r' : 'p', recorder->name, source->name,
			     source->function, source->arguments ?: "", length) &&
	       enable(recorder, recorder->name, source->name);
}

static enum source_state add_source(const struct recorder *recorder, const struct source *source)
{
	if (source->system && enable(recorder, source->system, source->name))
		return SOURCE_TRACEPOINT;
	return source->function && add_probe(recorder, source) ? SOURCE_PROBE : SOURCE_MISSING;
}

static bool add_sources(struct recorder *recorder)
{
	for (size_t i = 0; i < nr_record_sources; i++) {
		recorder->sources[i] = add_source(recorder, &record_sources[i]);
		if (recorder->sources[0] == SOURCE_MISSING)
			return failed(recorder, "enable sched_switch",
				      "The kernel needs CONFIG_EVENT_TRACING.");
	}
	return true;
}

bool recorder_open(struct recorder *recorder, uint64_t buffer_mb)
{
	long cpus = sysconf(_SC_NPROCESSORS_CONF);

	*recorder = (struct recorder){ .instance = -1, .cpus = cpus > 0 ? cpus : 1 };
	snprintf(recorder->name, sizeof(recorder->name), NAME_PREFIX "%d", (int)getpid());

	recorder->root = tracefs_open();
	if (recorder->root < 0)
		return failed(recorder, "open tracefs",
			      "As root: mount -t tracefs nodev /sys/kernel/tracing\n"
			      "If the kernel has no CONFIG_FTRACE, record in a guest with --qemu.");
	if (!add_instance(recorder))
		return false;
	if (!tracefs_write(recorder->instance, "tracing_on", "0") ||
	    !tracefs_write(recorder->instance, "trace_clock", "mono"))
		return failed(recorder, "set the trace instance up", NULL);
	return set_options(recorder) && size_buffers(recorder, buffer_mb) && add_sources(recorder);
}

bool recorder_start(struct recorder *recorder)
{
	return tracefs_write(recorder->instance, "tracing_on", "1") ||
	       failed(recorder, "start tracing", NULL);
}

static void add_statistics(struct recorder *recorder, FILE *stats)
{
	char line[128];

	while (fgets(line, sizeof(line), stats)) {
		char *value = strchr(line, ':');

		if (!value)
			continue;
		*value++ = '\0';
		if (!strcmp(line, "entries"))
			recorder->events += strtoull(value, NULL, 10);
		else if (strstr(line, "overrun") || !strcmp(line, "dropped events"))
			recorder->lost += strtoull(value, NULL, 10);
	}
}

bool recorder_stop(struct recorder *recorder)
{
	if (!tracefs_write(recorder->instance, "tracing_on", "0"))
		return failed(recorder, "stop tracing", NULL);

	for (unsigned int cpu = 0; cpu < recorder->cpus; cpu++) {
		char path[64];
		FILE *stats;

		snprintf(path, sizeof(path), "per_cpu/cpu%u/stats", cpu);
		stats = tracefs_read(recorder->instance, path);
		if (!stats)
			continue;
		add_statistics(recorder, stats);
		fclose(stats);
	}
	return true;
}

bool recorder_copy(struct recorder *recorder, FILE *output)
{
	FILE *trace = tracefs_read(recorder->instance, "trace");
	char block[65536];
	bool whole;
	size_t length;

	if (!trace)
		return failed(recorder, "read the trace", NULL);
	do {
		length = fread(block, 1, sizeof(block), trace);
	} while (fwrite(block, 1, length, output) == sizeof(block));

	whole = !ferror(trace) && !ferror(output);
	if (!whole)
		failed(recorder, ferror(trace) ? "read the trace" : "write the trace", NULL);
	fclose(trace);
	return whole;
}

void recorder_close(struct recorder *recorder)
{
	if (recorder->instance >= 0) {
		close(recorder->instance);
		remove_recording(recorder->root, recorder->name);
	}
	if (recorder->root >= 0)
		close(recorder->root);
	recorder->root = recorder->instance = -1;
}
