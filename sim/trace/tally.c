// SPDX-License-Identifier: GPL-2.0-only
#include "tally.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

void tally_init(struct tally *tally, const char *format)
{
	tally->summary.format = format;
	tally->summary.highest_cpu = TRACE_UNKNOWN;
	tally->summary.counts = tally->counts;
}

static void note_cpu(struct tally *tally, uint32_t cpu)
{
	tally->summary.highest_cpu = MAX(tally->summary.highest_cpu, (int32_t)cpu);
}

static void note_task(struct tally *tally, int32_t tid)
{
	uint64_t *word = &tally->seen_tids[tid / 64];
	uint64_t bit = UINT64_C(1) << (tid % 64);

	if (!tid || (*word & bit))
		return;
	*word |= bit;
	tally->summary.tasks++;
}

/* A word at a time. The last one overlaps the one before it. */
static uint32_t hash_name(const char *name, size_t length)
{
	uint64_t hash = length, word = 0;

	if (length < sizeof(word)) {
		for (size_t i = 0; i < length; i++)
			word = word << 8 | (unsigned char)name[i];
	} else {
		for (size_t i = 0; i + sizeof(word) < length; i += sizeof(word)) {
			memcpy(&word, name + i, sizeof(word));
			hash = (hash ^ word) * GOLDEN_RATIO;
			hash ^= hash >> 32;
		}
		memcpy(&word, name + length - sizeof(word), sizeof(word));
	}
	return (hash ^ word) * GOLDEN_RATIO >> (64 - TALLY_SLOT_BITS);
}

static struct trace_event_count *find_or_add(struct tally *tally, const char *name, size_t length)
{
	uint32_t slot = hash_name(name, length);
	size_t index;

	for (; tally->slots[slot]; slot = (slot + 1) % TALLY_SLOTS) {
		index = tally->slots[slot] - 1;
		if (!tally->names[index][length] && memcmp(tally->names[index], name, length) == 0)
			return &tally->counts[index];
	}
	if (tally->summary.nr_counts == TRACE_MAX_EVENT_NAMES)
		return NULL;
	index = tally->summary.nr_counts++;
	tally->slots[slot] = index + 1;
	tally->counts[index].name = memcpy(tally->names[index], name, length);
	return &tally->counts[index];
}

bool tally_event(struct tally *tally, const char *name, size_t length,
		 const struct trace_event *event)
{
	struct trace_event_count *entry = find_or_add(tally, name, length);
	struct trace_summary *summary = &tally->summary;

	if (!entry)
		return false;
	entry->count++;
	if (!summary->events++ || event->time_ns < summary->first_time_ns)
		summary->first_time_ns = event->time_ns;
	summary->last_time_ns = MAX(summary->last_time_ns, event->time_ns);
	note_cpu(tally, event->cpu);
	return true;
}

static void note_cpuset(struct tally *tally, const struct trace_cpuset *set)
{
	if (set->nr_words)
		note_cpu(tally,
			 set->nr_words * 64 - 1 - __builtin_clzll(set->words[set->nr_words - 1]));
}

void tally_fields(struct tally *tally, const struct trace_event *event)
{
	switch (event->type) {
	case TRACE_SCHED_SWITCH:
		note_task(tally, event->sched_switch.prev.tid);
		note_task(tally, event->sched_switch.next.tid);
		break;
	case TRACE_SCHED_WAKING:
	case TRACE_SCHED_WAKEUP:
	case TRACE_SCHED_WAKEUP_NEW:
		note_cpu(tally, event->wakeup.target_cpu);
		break;
	case TRACE_SCHED_MIGRATE_TASK:
		note_cpu(tally, event->migrate.orig_cpu);
		note_cpu(tally, event->migrate.dest_cpu);
		break;
	case TRACE_IPI_SEND_CPU:
	case TRACE_IPI_SEND_CPUMASK:
		note_cpuset(tally, &event->ipi.targets);
		tally->summary.unknown_ipi_masks += !event->ipi.targets.nr_words;
		break;
	case TRACE_CSD_QUEUE_CPU:
		note_cpu(tally, event->csd.target_cpu);
		break;
	default:
		break;
	}
}

static bool add_lost(struct tally *tally, uint64_t count)
{
	if (count > INT64_MAX - tally->summary.lost_events)
		return false;
	tally->summary.lost_events += count;
	return true;
}

bool tally_loss_marker(struct tally *tally, const struct trace_event *event)
{
	tally->summary.loss_markers++;
	note_cpu(tally, event->cpu);
	return event->loss.count == TRACE_UNKNOWN || add_lost(tally, event->loss.count);
}

bool tally_overwritten(struct tally *tally, uint64_t count)
{
	if (!add_lost(tally, count))
		return false;
	tally->summary.overwritten_events += count;
	return true;
}

void tally_unreadable(struct tally *tally, uint64_t line, const char *text, const char *cause)
{
	struct trace_summary *summary = &tally->summary;

	if (summary->unreadable_lines++)
		return;
	summary->first_unreadable_line = line;
	snprintf(summary->first_unreadable_cause, sizeof(summary->first_unreadable_cause), "%s",
		 cause);
	snprintf(summary->first_unreadable_text, sizeof(summary->first_unreadable_text), "%s",
		 text);
	for (char *c = summary->first_unreadable_text; *c; c++) {
		if (*c < ' ' || *c > '~')
			*c = '?';
	}
}

void tally_forget_unreadable(struct tally *tally)
{
	tally->summary.unreadable_lines = 0;
	tally->summary.first_unreadable_line = 0;
	tally->summary.first_unreadable_cause[0] = '\0';
	tally->summary.first_unreadable_text[0] = '\0';
}
