// SPDX-License-Identifier: GPL-2.0-only
/* Turns a trace's hrtimer events into a C file, so that a benchmark program reads no file. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <trace_reader.h>

#include "capture.h"

#define MAX_TIMERS 256
#define MAX_OPS	   32768
#define NOT_QUEUED (-1)

static struct capture_op ops[MAX_OPS];
static struct capture loaded = { .ops = ops };

static struct {
	uint64_t id;
	int cpu;
} timers[MAX_TIMERS];

static bool emit(enum capture_op_type type, unsigned int timer, unsigned int cpu, int64_t expires)
{
	if (loaded.nr_ops == MAX_OPS)
		return false;
	ops[loaded.nr_ops++] = (struct capture_op){ expires, timer, cpu, type };
	timers[timer].cpu = type == CAPTURE_DEL ? NOT_QUEUED : (int)cpu;
	if (cpu >= loaded.nr_cpus)
		loaded.nr_cpus = cpu + 1;
	return true;
}

/* A timer that was started before the capture began is in no queue. */
static bool dequeue(unsigned int timer)
{
	return timers[timer].cpu == NOT_QUEUED || emit(CAPTURE_DEL, timer, timers[timer].cpu, 0);
}

/* The event does not name the queue, so it is taken to be that of the starting CPU. */
static bool start(unsigned int timer, unsigned int cpu, int64_t expires)
{
	if (timers[timer].cpu == (int)cpu)
		return emit(CAPTURE_MODIFY, timer, cpu, expires);
	return dequeue(timer) && emit(CAPTURE_ADD, timer, cpu, expires);
}

/* Returns false if a table is full. */
static bool follow(const struct trace_event *event)
{
	unsigned int timer = 0;

	if (event->type != TRACE_HRTIMER_START && event->type != TRACE_HRTIMER_CANCEL &&
	    event->type != TRACE_HRTIMER_EXPIRE_ENTRY)
		return true;

	while (timer < loaded.nr_timers && timers[timer].id != event->hrtimer.id)
		timer++;
	if (timer == MAX_TIMERS)
		return false;
	if (timer == loaded.nr_timers) {
		timers[timer].id = event->hrtimer.id;
		timers[timer].cpu = NOT_QUEUED;
		loaded.nr_timers++;
	}

	if (event->type == TRACE_HRTIMER_START)
		return start(timer, event->cpu, event->hrtimer.expires);
	return dequeue(timer);
}

/* Returns the cause of a failure, which lasts as long as @reader. */
static const char *read_ops(struct trace_reader *reader)
{
	struct trace_event event;
	bool room = true;

	while (room && trace_next(reader, &event))
		room = follow(&event);
	if (trace_error(reader))
		return trace_error(reader)->cause;
	for (unsigned int timer = 0; room && timer < loaded.nr_timers; timer++)
		room = dequeue(timer);
	if (!room)
		return "too many timers or timer events";
	return loaded.nr_ops ? NULL : "no timer is started";
}

static void print_capture(void)
{
	puts("#include <capture.h>\n\nstatic const struct capture_op ops[] = {");
	for (const struct capture_op *op = ops; op < ops + loaded.nr_ops; op++)
		printf("\t{ %" PRId64 ", %u, %u, %u },\n", op->expires, op->timer, op->cpu,
		       op->type);
	printf("};\n\nconst struct capture capture = { ops, %zu, %u, %u };\n", loaded.nr_ops,
	       loaded.nr_cpus, loaded.nr_timers);
}

int main(int argc, char **argv)
{
	struct trace_reader *reader;
	const char *cause;

	if (argc != 2)
		errx(EXIT_FAILURE, "usage: bench-capture TRACE");
	reader = trace_open(argv[1]);
	cause = reader ? read_ops(reader) : "out of memory";
	if (cause)
		errx(EXIT_FAILURE, "%s: %s", argv[1], cause);
	trace_close(reader);
	print_capture();
	return EXIT_SUCCESS;
}
