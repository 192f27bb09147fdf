// SPDX-License-Identifier: GPL-2.0-only
/*
 * The format knows only processes and threads, so a group of tracks poses as the
 * one and a track as the other. Its times are microseconds.
 */
#include "perfetto.h"

#include <inttypes.h>
#include <stdlib.h>

#include <report_json.h>

enum {
	GROUP_CPUS = 1,
	GROUP_DEVICES,
	FIRST_CPU_TRACK = 10,
};

#define US_FORMAT    "%" PRId64 ".%03d"
#define US_PARTS(ns) (ns) / 1000, (int)((ns) % 1000)

/* @text is printable, so only two characters are special. */
static void put_string(FILE *out, const char *text)
{
	putc_unlocked('"', out);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			putc_unlocked('\\', out);
		putc_unlocked(*text, out);
	}
	putc_unlocked('"', out);
}

/* A @track of 0 names the group. Frees @name. */
static void put_name(FILE *out, uint64_t group, uint64_t track, char *name)
{
	fprintf(out, "{\"ph\":\"M\",\"name\":\"%s_name\",\"pid\":%" PRIu64,
		track ? "thread" : "process", group);
	if (track)
		fprintf(out, ",\"tid\":%" PRIu64, track);
	fputs(",\"args\":{\"name\":", out);
	put_string(out, name);
	fputs("}}", out);
	free(name);
}

static FILE *next_event(struct perfetto *perfetto)
{
	fputs(",\n", perfetto->out);
	return perfetto->out;
}

void perfetto_begin(struct perfetto *perfetto, FILE *out)
{
	*perfetto = (struct perfetto){ out, .last_id = FIRST_CPU_TRACK + REPLAY_MAX_CPUS };
	fputs("{\"traceEvents\":[\n", out);
	put_name(out, GROUP_CPUS, 0, report_format("CPUs"));
	put_name(next_event(perfetto), GROUP_DEVICES, 0, report_format("Timer devices"));
}

void perfetto_end(struct perfetto *perfetto)
{
	fprintf(perfetto->out,
		"\n],\"displayTimeUnit\":\"ns\",\"metadata\":{\"format_version\":%d}}\n",
		REPORT_FORMAT_VERSION);
}

void perfetto_cpus(struct perfetto *perfetto, uint32_t nr_cpus)
{
	for (; perfetto->nr_cpus < nr_cpus; perfetto->nr_cpus++)
		put_name(next_event(perfetto), GROUP_CPUS, FIRST_CPU_TRACK + perfetto->nr_cpus,
			 report_format("CPU %" PRIu32, perfetto->nr_cpus));
}

static void declare_track(struct perfetto *perfetto, const struct span *span)
{
	if (!span->process->perfetto_id)
		span->process->perfetto_id = ++perfetto->last_id;
	span->track->perfetto_id = ++perfetto->last_id;
	put_name(next_event(perfetto), span->process->perfetto_id, span->track->perfetto_id,
		 span->kind == SPAN_CPU_MODE ?
			 report_format("mode, %s", variant_titles[span->variant]) :
			 report_format("CID %" PRIu32 ", %s", span->row,
				       variant_titles[span->variant]));
}

void perfetto_span(struct perfetto *perfetto, const struct span *span)
{
	bool on_cpu = span->kind == SPAN_RUN;
	char *title = span->kind == SPAN_CPU_MODE ? NULL : who_title(span->who);

	if (!on_cpu && !span->track->perfetto_id)
		declare_track(perfetto, span);
	fprintf(next_event(perfetto),
		"{\"ph\":\"X\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64 ",\"ts\":" US_FORMAT
		",\"dur\":" US_FORMAT ",\"name\":",
		on_cpu ? GROUP_CPUS : span->process->perfetto_id,
		on_cpu ? FIRST_CPU_TRACK + span->row : span->track->perfetto_id,
		US_PARTS(span->start), US_PARTS(span->end - span->start));
	put_string(perfetto->out, title ?: "CPUs own the IDs");
	putc_unlocked('}', perfetto->out);
	free(title);
}

void perfetto_armed(struct perfetto *perfetto, enum replay_variant variant, uint32_t cpu,
		    int64_t time, int64_t ahead_ns)
{
	fprintf(next_event(perfetto),
		"{\"ph\":\"C\",\"pid\":%d,\"ts\":" US_FORMAT ",\"name\":\"CPU %" PRIu32
		" armed expiry, %s\",\"args\":{\"us ahead\":" US_FORMAT "}}",
		GROUP_DEVICES, US_PARTS(time), cpu, variant_titles[variant], US_PARTS(ahead_ns));
}

/* Only now is its name final. */
void perfetto_process_ends(struct perfetto *perfetto, const struct timeline_process *process)
{
	char *title = who_title(&process->leader);

	if (process->perfetto_id)
		put_name(next_event(perfetto), process->perfetto_id, 0,
			 report_format("CIDs of %s", title));
	free(title);
}
