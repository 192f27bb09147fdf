// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace_fields.h"

#include <stdlib.h>
#include <time.h>

#include "task_state.h"

/*
 * In every event the real key after a name is followed by more than COMM_MAX
 * bytes before a second name could repeat it, so scan_text() cannot be fooled.
 */
static SCAN_INLINE struct trace_task scan_task(struct scan *scan, const char *comm_key,
					       const char *tid_key)
{
	struct trace_task task;

	task.comm = scan_text(scan, comm_key, tid_key, COMM_MAX);
	task.tid = scan_tid(scan, tid_key);
	return task;
}

static SCAN_INLINE int32_t scan_prio(struct scan *scan, const char *key)
{
	return (int32_t)scan_int(scan, key, INT32_MIN, INT32_MAX);
}

static void decode_switch(struct scan *scan, struct trace_event *event)
{
	struct trace_switch *fields = &event->sched_switch;

	fields->prev = scan_task(scan, "prev_comm=", " prev_pid=");
	fields->prev_prio = scan_prio(scan, " prev_prio=");
	scan_expect(scan, " prev_state=");
	/* A state teaches the dialect, so the start of a name must never be read as one. */
	if (scan->fault)
		return;
	fields->prev_state = scan_task_state(scan, fields->prev.tid);
	scan_accept(scan, " ==>");
	fields->next = scan_task(scan, " next_comm=", " next_pid=");
	fields->next_prio = scan_prio(scan, " next_prio=");
}

static void decode_wakeup(struct scan *scan, struct trace_event *event)
{
	event->wakeup.task = scan_task(scan, "comm=", " pid=");
	event->wakeup.prio = scan_prio(scan, " prio=");
	if (scan_peek(scan, " success="))
		scan_bool(scan, " success=");
	event->wakeup.target_cpu = scan_cpu(scan, " target_cpu=");
}

/* Is @pos at ":TID [PRIO]"? */
static bool is_reworded_id(char *pos)
{
	char *end = skip_digits(pos + 1);

	if (*pos != ':' || end == pos + 1 || end[0] != ' ' || end[1] != '[')
		return false;
	pos = end + 2 + (end[2] == '-');
	return is_digit(*pos) && *skip_digits(pos) == ']';
}

/* "NAME:TID [PRIO]". A name may hold that too, so choose as scan_text() does. */
static struct trace_task scan_reworded_task(struct scan *scan, int32_t *prio)
{
	struct trace_task task = { .comm = scan->pos };
	char *colon = NULL;

	for (char *pos = scan->pos;
	     (pos = strchr(pos, ':')) && (!colon || pos - task.comm <= COMM_MAX); pos++) {
		if (is_reworded_id(pos))
			colon = pos;
	}
	if (!colon) {
		scan_fail(scan, SCAN_MALFORMED, "pid", scan->pos);
		return task;
	}
	scan->pos = scan->string_ends[scan->nr_strings++] = colon;
	scan->pos++;
	task.tid = (int32_t)scan_decimal(scan, "pid", 0, TRACE_MAX_TID, SCAN_OUT_OF_RANGE);
	scan_accept(scan, " [");
	*prio = (int32_t)scan_decimal(scan, "prio", INT32_MIN, UINT32_MAX, SCAN_OUT_OF_RANGE);
	scan_accept(scan, "]");
	return task;
}

static void decode_reworded_switch(struct scan *scan, struct trace_event *event)
{
	struct trace_switch *fields = &event->sched_switch;

	fields->prev = scan_reworded_task(scan, &fields->prev_prio);
	scan_expect(scan, " ");
	if (scan->fault)
		return;
	scan->dialect->reworded = true;
	fields->prev_state = scan_task_state(scan, fields->prev.tid);
	scan_expect(scan, " ==> ");
	fields->next = scan_reworded_task(scan, &fields->next_prio);
}

static void decode_reworded_wakeup(struct scan *scan, struct trace_event *event)
{
	event->wakeup.task = scan_reworded_task(scan, &event->wakeup.prio);
	scan_accept(scan, "<CANT FIND FIELD success>");
	if (scan_peek(scan, " success="))
		scan_bool(scan, " success=");
	event->wakeup.target_cpu = scan_cpu(scan, " CPU:");
}

static void decode_migrate(struct scan *scan, struct trace_event *event)
{
	event->migrate.task = scan_task(scan, "comm=", " pid=");
	scan_prio(scan, " prio=");
	event->migrate.orig_cpu = scan_cpu(scan, " orig_cpu=");
	event->migrate.dest_cpu = scan_cpu(scan, " dest_cpu=");
}

static void decode_fork(struct scan *scan, struct trace_event *event)
{
	if (scan_peek(scan, "parent_comm="))
		event->fork.parent = scan_task(scan, "parent_comm=", " parent_pid=");
	else
		event->fork.parent = scan_task(scan, "comm=", " pid=");
	event->fork.child = scan_task(scan, " child_comm=", " child_pid=");
}

static void decode_exec(struct scan *scan, struct trace_event *event)
{
	event->exec.filename = scan_text(scan, "filename=", " pid=", TRACE_MAX_LINE);
	event->exec.tid = scan_tid(scan, " pid=");
	event->exec.old_tid = scan_tid(scan, " old_pid=");
}

static void decode_exit(struct scan *scan, struct trace_event *event)
{
	event->exit = scan_task(scan, "comm=", " pid=");
	scan_prio(scan, " prio=");
}

static void decode_newtask(struct scan *scan, struct trace_event *event)
{
	event->newtask.task.tid = scan_tid(scan, "pid=");
	event->newtask.task.comm = scan_text(scan, " comm=", " clone_flags=", COMM_MAX);
	event->newtask.clone_flags = scan_hex(scan, " clone_flags=");
	scan_int(scan, " oom_score_adj=", INT32_MIN, INT32_MAX);
}

static void decode_rseq(struct scan *scan, struct trace_event *event)
{
	scan_cpu(scan, "cpu_id=");
	event->rseq.mm_cid = TRACE_UNKNOWN;
	if (!scan_peek(scan, " node_id="))
		return;
	scan_int(scan, " node_id=", INT32_MIN, INT32_MAX);
	event->rseq.mm_cid = (int32_t)scan_int(scan, " mm_cid=", TRACE_UNKNOWN, TRACE_MAX_CPUS - 1);
}

static int32_t scan_hrtimer_mode(struct scan *scan)
{
	int32_t mode = 0;

	if (!scan_accept(scan, " mode="))
		return TRACE_UNKNOWN;
	if (is_digit(*scan->pos))
		return (int32_t)scan_number(scan, "mode", 0, INT32_MAX, SCAN_OUT_OF_RANGE);
	if (scan_accept(scan, "REL"))
		mode |= TRACE_HRTIMER_REL;
	else if (!scan_accept(scan, "ABS"))
		scan_fail(scan, SCAN_MALFORMED, "mode", scan->pos);
	if (scan_accept(scan, "|PINNED"))
		mode |= TRACE_HRTIMER_PINNED;
	if (scan_accept(scan, "|SOFT"))
		mode |= TRACE_HRTIMER_SOFT;
	else if (scan_accept(scan, "|HARD"))
		mode |= TRACE_HRTIMER_HARD;
	return mode;
}

static void decode_hrtimer(struct scan *scan, struct trace_event *event)
{
	event->hrtimer = (struct trace_hrtimer){
		.id = scan_hex(scan, "hrtimer="),
		.function = "",
		.mode = TRACE_UNKNOWN,
		.was_armed = TRACE_UNKNOWN,
		.clockid = TRACE_UNKNOWN,
	};
}

static int32_t scan_clockid(struct scan *scan)
{
	scan_expect(scan, " clockid=");
	if (scan_accept(scan, "CLOCK_REALTIME"))
		return CLOCK_REALTIME;
	if (scan_accept(scan, "CLOCK_MONOTONIC"))
		return CLOCK_MONOTONIC;
	if (scan_accept(scan, "CLOCK_BOOTTIME"))
		return CLOCK_BOOTTIME;
	if (scan_accept(scan, "CLOCK_TAI"))
		return CLOCK_TAI;
	return (int32_t)scan_number(scan, "clockid", 0, INT32_MAX, SCAN_OUT_OF_RANGE);
}

static void decode_hrtimer_setup(struct scan *scan, struct trace_event *event)
{
	decode_hrtimer(scan, event);
	event->hrtimer.clockid = scan_clockid(scan);
	event->hrtimer.mode = scan_hrtimer_mode(scan);
}

/* A probe's own fields follow its place: "(function+0x0/0x90)", or "(caller <- function)". */
static void skip_probe_place(struct scan *scan)
{
	scan_expect(scan, "(");
	scan->pos += strcspn(scan->pos, ")");
	scan_expect(scan, ")");
}

static void decode_hrtimer_rearm(struct scan *scan, struct trace_event *event)
{
	event->rearm.probed = scan_peek(scan, "(");
	if (event->rearm.probed) {
		skip_probe_place(scan);
		scan_expect(scan, " ");
	}
	event->rearm.next_event = scan_int(scan, "next_event=", 0, INT64_MAX);
	event->rearm.deferred = !event->rearm.probed && scan_bool(scan, " deferred=");
}

static void decode_hrtimer_start(struct scan *scan, struct trace_event *event)
{
	struct trace_hrtimer *timer = &event->hrtimer;

	decode_hrtimer(scan, event);
	timer->function = scan_symbol(scan, " function=");
	timer->expires = scan_int(scan, " expires=", 0, INT64_MAX);
	timer->softexpires = scan_int(scan, " softexpires=", 0, INT64_MAX);
	timer->mode = scan_hrtimer_mode(scan);
	if (scan_peek(scan, " was_armed="))
		timer->was_armed = scan_bool(scan, " was_armed=");
}

static void decode_hrtimer_expiry(struct scan *scan, struct trace_event *event)
{
	bool now_first;

	decode_hrtimer(scan, event);
	now_first = scan_peek(scan, " now=");
	if (now_first)
		event->hrtimer.now = scan_int(scan, " now=", 0, INT64_MAX);
	event->hrtimer.function = scan_symbol(scan, " function=");
	if (!now_first)
		event->hrtimer.now = scan_int(scan, " now=", 0, INT64_MAX);
}

static void decode_local_timer(struct scan *scan, struct trace_event *event)
{
	if (scan_peek(scan, "("))
		skip_probe_place(scan);
	else
		scan_int(scan, "vector=", 0, INT32_MAX);
}

/* Which softirq it is does not matter, and kernels and tools word that in several ways. */
static void decode_softirq(struct scan *scan, struct trace_event *event)
{
	scan->pos += strcspn(scan->pos, " ");
}

static void decode_tlb_flush(struct scan *scan, struct trace_event *event)
{
	bool reworded = scan_peek(scan, "pages=");

	if (scan_peek(scan, "reason=")) {
		event->tlb_flush.reason = scan_int(scan, "reason=", 0, INT32_MAX);
		event->tlb_flush.pages = scan_int(scan, " pages=", TRACE_TLB_FLUSH_ALL, INT64_MAX);
		return;
	}
	event->tlb_flush.pages = scan_int(scan, reworded ? "pages=" : "pages:", TRACE_TLB_FLUSH_ALL,
					  INT64_MAX);
	scan_expect(scan, reworded ? " reason=" : " reason:");
	scan->pos += strcspn(scan->pos, "(");
	scan_accept(scan, "(");
	event->tlb_flush.reason = scan_decimal(scan, "reason", 0, INT32_MAX, SCAN_OUT_OF_RANGE);
	if (!scan_accept(scan, ")"))
		scan_fail(scan, SCAN_MALFORMED, "reason", scan->pos);
}

static void decode_ipi(struct scan *scan, struct trace_event *event)
{
	if (event->type == TRACE_IPI_SEND_CPU)
		event->ipi.targets = scan_cpu_as_set(scan, "cpu=");
	else
		event->ipi.targets = scan_event_cpumask(scan, "cpumask=");
	event->ipi.callsite = scan_symbol(scan, " callsite=");
	event->ipi.callback = scan_symbol(scan, " callback=");
}

static void decode_csd_queue(struct scan *scan, struct trace_event *event)
{
	event->csd.target_cpu = scan_cpu(scan, "cpu=");
	event->csd.callsite = scan_symbol(scan, " callsite=");
	event->csd.function = scan_symbol(scan, " func=");
	event->csd.id = scan_hex(scan, " csd=");
}

static void decode_csd_function(struct scan *scan, struct trace_event *event)
{
	event->csd.target_cpu = event->cpu;
	event->csd.callsite = "";
	event->csd.function = scan_symbol(scan, "func=");
	scan_accept(scan, ",");
	event->csd.id = scan_hex(scan, " csd=");
}

static void decode_flush_mm(struct scan *scan, struct trace_event *event)
{
	uint64_t start, end;
	int64_t shift;

	skip_probe_place(scan);
	scan_hex(scan, " mm=");
	start = scan_hex(scan, " start=");
	end = scan_hex(scan, " end=");
	shift = scan_int(scan, " shift=", 0, 63);
	event->flush_call.freed_tables = scan_bool(scan, " freed_tables=");
	event->flush_call.pages = end > INT64_MAX || end < start ? TRACE_TLB_FLUSH_ALL :
								   (int64_t)(end - start) >> shift;
}

static void decode_flush_batch(struct scan *scan, struct trace_event *event)
{
	skip_probe_place(scan);
	scan_probe_cpumask(scan, " cpus=");
	event->flush_call = (struct trace_flush_call){ .pages = TRACE_TLB_FLUSH_ALL };
}

/* As in sched_setaffinity(), 0 is the caller. */
static int32_t scan_affinity_tid(struct scan *scan, const char *key, int32_t caller)
{
	int32_t tid = scan_tid(scan, key);

	return tid || caller == TRACE_UNKNOWN ? tid : caller;
}

static void decode_set_affinity(struct scan *scan, struct trace_event *event)
{
	skip_probe_place(scan);
	event->affinity.tid = scan_affinity_tid(scan, " pid=", event->tid);
	event->affinity.allowed = scan_probe_cpumask(scan, " mask=");
}

static void decode_affinity(struct scan *scan, struct trace_event *event)
{
	event->affinity.tid = scan_affinity_tid(scan, AFFINITY_MARKER, event->tid);
	event->affinity.allowed = scan_cpumask(scan, " mask=0x");
}

/* Tools show a marker as the event "print": "CALLER: TEXT", or raw as "ip=CALLER buf=TEXT". */
static void decode_print(struct scan *scan, struct trace_event *event)
{
	scan->pos = skip_blanks(scan->pos + strcspn(scan->pos, " "));
	scan_accept(scan, "buf=");
	decode_affinity(scan, event);
}

#define NAME(name) name, sizeof(name) - 1

#define WHOLE_CPU     " target_cpu=0##" /* longer numbers are not padded */
#define WHOLE_POINTER "################"
#define WHOLE_VECTOR  "vector=###"

/* The most frequent come first. */
static const struct ftrace_decoder decoders[] = {
	{ NAME("sched_switch"), TRACE_SCHED_SWITCH, decode_switch, " next_prio=1##",
	  decode_reworded_switch },
	{ NAME("hrtimer_start"), TRACE_HRTIMER_START, decode_hrtimer_start, " was_armed=#", NULL },
	{ NAME("hrtimer_cancel"), TRACE_HRTIMER_CANCEL, decode_hrtimer, WHOLE_POINTER, NULL },
	{ NAME("sched_waking"), TRACE_SCHED_WAKING, decode_wakeup, WHOLE_CPU,
	  decode_reworded_wakeup },
	{ NAME("sched_wakeup"), TRACE_SCHED_WAKEUP, decode_wakeup, WHOLE_CPU,
	  decode_reworded_wakeup },
	{ NAME("tlb_flush"), TRACE_TLB_FLUSH, decode_tlb_flush, ")", NULL },
	{ NAME("rseq_update"), TRACE_RSEQ_UPDATE, decode_rseq, " mm_cid=0", NULL },
	{ NAME("hrtimer_expire_entry"), TRACE_HRTIMER_EXPIRE_ENTRY, decode_hrtimer_expiry, NULL,
	  NULL },
	{ NAME("hrtimer_expire_exit"), TRACE_HRTIMER_EXPIRE_EXIT, decode_hrtimer, WHOLE_POINTER,
	  NULL },
	{ NAME("local_timer_entry"), TRACE_LOCAL_TIMER_ENTRY, decode_local_timer, WHOLE_VECTOR,
	  NULL },
	{ NAME("local_timer_exit"), TRACE_LOCAL_TIMER_EXIT, decode_local_timer, WHOLE_VECTOR,
	  NULL },
	{ NAME("softirq_entry"), TRACE_SOFTIRQ_ENTRY, decode_softirq, "]", NULL },
	{ NAME("hrtimer_rearm"), TRACE_HRTIMER_REARM, decode_hrtimer_rearm, " deferred=#", NULL },
	{ NAME("hrtimer_setup"), TRACE_HRTIMER_SETUP, decode_hrtimer_setup, NULL, NULL },
	{ NAME("hrtimer_start_expired"), TRACE_HRTIMER_START_EXPIRED, decode_hrtimer, WHOLE_POINTER,
	  NULL },
	{ NAME("sched_migrate_task"), TRACE_SCHED_MIGRATE_TASK, decode_migrate, NULL, NULL },
	{ NAME("ipi_send_cpu"), TRACE_IPI_SEND_CPU, decode_ipi, NULL, NULL },
	{ NAME("ipi_send_cpumask"), TRACE_IPI_SEND_CPUMASK, decode_ipi, NULL, NULL },
	{ NAME("csd_queue_cpu"), TRACE_CSD_QUEUE_CPU, decode_csd_queue, WHOLE_POINTER, NULL },
	{ NAME("csd_function_entry"), TRACE_CSD_FUNCTION_ENTRY, decode_csd_function, WHOLE_POINTER,
	  NULL },
	{ NAME("csd_function_exit"), TRACE_CSD_FUNCTION_EXIT, decode_csd_function, WHOLE_POINTER,
	  NULL },
	{ NAME("tracing_mark_write"), TRACE_AFFINITY, decode_affinity, NULL, NULL },
	{ NAME("print"), TRACE_AFFINITY, decode_print, NULL, NULL },
	{ NAME("sched_wakeup_new"), TRACE_SCHED_WAKEUP_NEW, decode_wakeup, WHOLE_CPU,
	  decode_reworded_wakeup },
	{ NAME("sched_process_fork"), TRACE_SCHED_PROCESS_FORK, decode_fork, NULL, NULL },
	{ NAME("sched_process_exec"), TRACE_SCHED_PROCESS_EXEC, decode_exec, NULL, NULL },
	{ NAME("sched_process_exit"), TRACE_SCHED_PROCESS_EXIT, decode_exit, NULL, NULL },
	{ NAME("task_newtask"), TRACE_TASK_NEWTASK, decode_newtask, " oom_score_adj=0", NULL },
	{ NAME("flush_mm"), TRACE_FLUSH_CALL, decode_flush_mm, " freed_tables=#", NULL },
	{ NAME("flush_batch"), TRACE_FLUSH_CALL, decode_flush_batch, "}", NULL },
	{ NAME("set_affinity"), TRACE_AFFINITY, decode_set_affinity, "}", NULL },
};

const struct ftrace_decoder *ftrace_find_decoder(const char *name, size_t length)
{
	/* Unrolled, each comparison is of a few constant words. */
#pragma GCC unroll 64
	for (size_t i = 0; i < sizeof(decoders) / sizeof(decoders[0]); i++) {
		if (decoders[i].name_length == length &&
		    memcmp(decoders[i].name, name, decoders[i].name_length) == 0)
			return &decoders[i];
	}
	return NULL;
}

void ftrace_decode(const struct ftrace_decoder *decoder, struct scan *scan,
		   struct trace_event *event)
{
	struct scan retry;

	/* A tool that does not understand an event's format falls back on the raw fields. */
	scan_accept(scan, "[FAILED TO PARSE] ");
	event->type = decoder->type;
	retry = *scan;
	decoder->decode(scan, event);
	scan_finish(scan);
	if (scan->fault != SCAN_MALFORMED || !decoder->decode_reworded)
		return;
	decoder->decode_reworded(&retry, event);
	scan_finish(&retry);
	if (retry.fault != SCAN_MALFORMED)
		*scan = retry;
}

static bool ends_like(const char *start, const char *end, const char *pattern)
{
	if (!pattern || (size_t)(end - start) < strlen(pattern))
		return false;
	for (const char *text = end - strlen(pattern); *text; text++, pattern++) {
		if (*pattern == '#' ? hex_digit(*text) < 0 : *text != *pattern)
			return false;
	}
	return true;
}

bool ftrace_fields_are_whole(const struct ftrace_decoder *decoder, const char *start,
			     const char *end, const struct trace_event *event)
{
	const char *last_word = memrchr(start, ' ', end - start) ?: start;

	if (ends_like(start, end, decoder->whole_ending))
		return true;
	switch (event->type) {
	case TRACE_IPI_SEND_CPU:
	case TRACE_IPI_SEND_CPUMASK:
		/* A symbol's offset is not used. */
		return strchr(last_word, '+') || strcmp(last_word, " callback=0x0") == 0;
	case TRACE_HRTIMER_EXPIRE_ENTRY:
		/* A time that has lost a digit is nowhere near the timestamp. */
		if (strncmp(last_word, " now=", strlen(" now=")) == 0)
			return llabs(event->hrtimer.now - event->time_ns) < event->time_ns / 2;
		return strchr(last_word, '/');
	default:
		return decoder->decode_reworded &&
		       (ends_like(start, end, "#]") || ends_like(start, end, " CPU:0##"));
	}
}
