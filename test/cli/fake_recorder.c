// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes the recorder's place in the engine, so that the tests of `schedlab record` trace
 * no machine. Its instance is a folder in the working directory.
 */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <recorder.h>

#define INSTANCE "instance"

bool recorder_open(struct recorder *recorder, uint64_t buffer_mb)
{
	*recorder = (struct recorder){ .cpus = 2, .buffer_mb = buffer_mb ?: 128 };
	for (size_t i = 0; i < nr_record_sources; i++)
		recorder->sources[i] = SOURCE_TRACEPOINT;
	if (mkdir(INSTANCE, 0700) == 0)
		return true;
	snprintf(recorder->problem, sizeof(recorder->problem), "cannot add a trace instance");
	recorder->hint = "One line.\nAnother line.";
	return false;
}

bool recorder_start(struct recorder *recorder)
{
	return true;
}

/* A buffer of 1 MB overflows. */
bool recorder_stop(struct recorder *recorder)
{
	recorder->events = 3;
	recorder->lost = recorder->buffer_mb == 1 ? 7 : 0;
	return true;
}

bool recorder_copy(struct recorder *recorder, FILE *output)
{
	return fputs("the trace\n", output) >= 0;
}

void recorder_close(struct recorder *recorder)
{
	rmdir(INSTANCE);
}
