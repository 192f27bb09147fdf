// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "lookahead.h"

/* The tick and the hrtick, with room for a few recordings in one file. */
#define MAX_TIMER_SYMBOLS (8 * TRACE_MAX_CPUS)

/* The cancels before a few can have been lost. */
#define MIN_EXPIRIES_TO_INFER 16

#define PREFETCH_EVENTS 4

struct timer_symbol {
	struct table_entry entry;
	enum symbol symbol;
};

static enum symbol classify_symbol(const char *name)
{
	static const struct {
		const char *name;
		enum symbol symbol;
	} known[] = {
		{ "hrtick", SYMBOL_HRTICK },
		{ "tick_nohz_handler", SYMBOL_TICK },
		{ "tick_nohz_highres_handler", SYMBOL_TICK },
		{ "tick_sched_timer", SYMBOL_TICK },
		{ "dl_task_timer", SYMBOL_SCHED_TIMER },
		{ "inactive_task_timer", SYMBOL_SCHED_TIMER },
		{ "flush_tlb_func", SYMBOL_FLUSH },
		{ "flush_tlb_mm_range", SYMBOL_FLUSH },
		{ "arch_tlbbatch_flush", SYMBOL_FLUSH },
		{ "native_flush_tlb_multi", SYMBOL_FLUSH },
		{ "kvm_flush_tlb_multi", SYMBOL_FLUSH },
		{ "on_each_cpu_cond_mask", SYMBOL_FLUSH },
		{ "on_each_cpu_cond_mask_preemptible", SYMBOL_FLUSH },
		{ "smp_call_function_many_cond", SYMBOL_FLUSH },
	};
	/* Compilers add suffixes, such as .llvm.123 and .cfi_jt. */
	size_t length = strchrnul(name, '.') - name;

#pragma GCC unroll 32
	for (size_t i = 0; i < sizeof(known) / sizeof(known[0]); i++) {
		if (length == strlen(known[i].name) && !memcmp(name, known[i].name, length))
			return known[i].symbol;
	}
	return name[strspn(name, "0123456789abcdefx")] ? SYMBOL_OTHER : SYMBOL_ADDRESS;
}

static bool is_kthread_name(const char *comm)
{
	static const char *const prefixes[] = {
		"kworker/", "ksoftirqd/", "migration/", "cpuhp/",     "irq/",	 "watchdog/",
		"rcu_",	    "rcuc/",	  "rcuo",	"kthreadd",   "kswapd",	 "kcompactd",
		"jbd2/",    "ktimers/",	  "khugepaged", "khungtaskd", "kauditd",
	};

#pragma GCC unroll 32
	for (size_t i = 0; i < sizeof(prefixes) / sizeof(prefixes[0]); i++) {
		if (comm[0] == prefixes[i][0] && !strncmp(comm, prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

/* @comm is NULL for the event's own task. */
static bool note_task(struct lookahead *ahead, const struct trace_event *event, int32_t tid,
		      const char *comm)
{
	struct task_hint *hint;

	if (!tid)
		return true;
	hint = table_find(&ahead->hints, tid);
	if (!hint) {
		hint = table_add(&ahead->hints, tid);
		if (!hint)
			return false;
		hint->tgid = TRACE_UNKNOWN;
	}

	hint->last_line = event->line;
	if (comm)
		hint->kthread_name = is_kthread_name(comm);
	else if (event->tgid > 0)
		hint->tgid = event->tgid;
	if (event->type == TRACE_RSEQ_UPDATE)
		hint->runs_user_code = true;
	return true;
}

static bool note_tasks(struct lookahead *ahead, const struct trace_event *event)
{
	const struct trace_switch *sw = &event->sched_switch;

	if (!note_task(ahead, event, event->tid, NULL))
		return false;
	return event->type != TRACE_SCHED_SWITCH ||
	       (note_task(ahead, event, sw->prev.tid, sw->prev.comm) &&
		note_task(ahead, event, sw->next.tid, sw->next.comm));
}

static void expire_hint(struct lookahead *ahead, int32_t tid, uint64_t line)
{
	struct task_hint *hint = table_find(&ahead->hints, tid);

	if (hint && hint->last_line == line)
		table_remove(&ahead->hints, &hint->entry);
}

static bool keep_cpuset(struct event *event, struct trace_cpuset *set)
{
	size_t size = set->nr_words * sizeof(*set->words);
	uint64_t *copy = &event->word;

	if (set->nr_words > 1)
		copy = event->copy = malloc(size);
	if (!copy)
		return false;
	set->words = size ? memcpy(copy, set->words, size) : copy;
	return true;
}

static bool keep_names(struct event *event, struct trace_switch *sw)
{
	size_t prev_size = strlen(sw->prev.comm) + 1, next_size = strlen(sw->next.comm) + 1;
	char *copy = event->copy = malloc(prev_size + next_size);

	if (!copy)
		return false;
	sw->prev.comm = memcpy(copy, sw->prev.comm, prev_size);
	sw->next.comm = memcpy(copy + prev_size, sw->next.comm, next_size);
	return true;
}

static bool remember_symbol(struct timer_clues *timers, const struct event *start)
{
	uint64_t address = start->trace.hrtimer.id;
	struct timer_symbol *known;

	if ((start->symbol != SYMBOL_TICK && start->symbol != SYMBOL_HRTICK) ||
	    table_is_full(&timers->symbols, MAX_TIMER_SYMBOLS))
		return true;
	known = table_find(&timers->symbols, address) ?: table_add(&timers->symbols, address);
	if (known)
		known->symbol = start->symbol;
	return known;
}

/* A raw report names a timer's function at its start, but gives an address at its expiry. */
static enum symbol symbol_of_expiry(const struct timer_clues *timers,
				    const struct trace_hrtimer *expiry)
{
	enum symbol symbol = classify_symbol(expiry->function);
	const struct timer_symbol *known;

	if (symbol != SYMBOL_ADDRESS)
		return symbol;
	known = table_find(&timers->symbols, expiry->id);
	return known ? known->symbol : SYMBOL_OTHER;
}

/* The plugin drops mode and was_armed. Kernels without the latter cancel before each expiry. */
static void infer_was_armed(struct lookahead *ahead, const struct trace_event *expiry)
{
	struct timer_clues *timers = &ahead->timers;

	if (timers->has_modes)
		return;
	timers->expiries_without_cancel += timers->last_cancels[expiry->cpu] == expiry->hrtimer.id ?
						   -1 :
						   1;
	timers->last_cancels[expiry->cpu] = 0;
	if (lookahead_has(ahead, TRACE_HRTIMER_CANCEL) &&
	    timers->expiries_without_cancel >= MIN_EXPIRIES_TO_INFER)
		ahead->has_was_armed = true;
}

/* Take what is needed of the strings and sets, which the reader's next call overwrites. */
static bool digest(struct lookahead *ahead, struct event *event)
{
	struct trace_event *trace = &event->trace;

	switch (trace->type) {
	case TRACE_SCHED_SWITCH:
		event->prev_is_named = filter_has_comm(ahead->filter,
						       trace->sched_switch.prev.comm);
		event->next_is_named = filter_has_comm(ahead->filter,
						       trace->sched_switch.next.comm);
		return !ahead->keeps_names || keep_names(event, &trace->sched_switch);
	case TRACE_HRTIMER_START:
		event->symbol = classify_symbol(trace->hrtimer.function);
		ahead->has_hrtick |= event->symbol == SYMBOL_HRTICK;
		ahead->has_was_armed |= trace->hrtimer.was_armed != TRACE_UNKNOWN;
		ahead->timers.has_modes |= trace->hrtimer.mode != TRACE_UNKNOWN;
		return remember_symbol(&ahead->timers, event);
	case TRACE_HRTIMER_CANCEL:
		ahead->timers.last_cancels[trace->cpu] = trace->hrtimer.id;
		return true;
	case TRACE_HRTIMER_EXPIRE_ENTRY:
		event->symbol = symbol_of_expiry(&ahead->timers, &trace->hrtimer);
		infer_was_armed(ahead, trace);
		ahead->has_tick |= event->symbol == SYMBOL_TICK;
		return true;
	case TRACE_CSD_QUEUE_CPU:
		event->symbol = classify_symbol(trace->csd.function);
		return true;
	case TRACE_IPI_SEND_CPU:
	case TRACE_IPI_SEND_CPUMASK:
		event->symbol = classify_symbol(trace->ipi.callsite);
		return keep_cpuset(event, &trace->ipi.targets);
	case TRACE_AFFINITY:
		return keep_cpuset(event, &trace->affinity.allowed);
	default:
		return true;
	}
}

static struct event *slot(const struct lookahead *ahead, size_t n)
{
	return &ahead->ring[(ahead->head + n) % LOOKAHEAD_EVENTS];
}

static void learn_range(struct lookahead *ahead)
{
	const struct trace_summary *summary = trace_summary(ahead->reader);

	ahead->range = filter_range(ahead->filter, summary->first_time_ns);
	ahead->has_range = summary->events;
}

static void fill(struct lookahead *ahead)
{
	while (ahead->count < LOOKAHEAD_EVENTS && !ahead->ended) {
		struct event *event = slot(ahead, ahead->count);

		ahead->ended = !trace_next(ahead->reader, &event->trace);
		if (ahead->ended)
			return;
		event->symbol = SYMBOL_OTHER;
		event->copy = NULL;
		if (!ahead->has_range)
			learn_range(ahead);
		ahead->count++;
		ahead->types |= UINT64_C(1) << event->trace.type;
		if (!digest(ahead, event) || !note_tasks(ahead, &event->trace) ||
		    (ahead->run_times &&
		     !run_times_note(ahead->run_times, &event->trace, ahead->range)))
			ahead->ended = ahead->out_of_memory = true;
		late_hrtick_note(&ahead->late_hrtick, event);
	}
}

static void drop_first(struct lookahead *ahead)
{
	struct event *event = slot(ahead, 0);
	const struct trace_event *trace = &event->trace;

	expire_hint(ahead, trace->tid, trace->line);
	if (trace->type == TRACE_SCHED_SWITCH) {
		if (trace->sched_switch.prev.tid != trace->tid)
			expire_hint(ahead, trace->sched_switch.prev.tid, trace->line);
		expire_hint(ahead, trace->sched_switch.next.tid, trace->line);
	}
	if (event->copy)
		free(event->copy);
	/* The window is larger than a CPU's own caches. */
	__builtin_prefetch(slot(ahead, PREFETCH_EVENTS));
	__builtin_prefetch(&slot(ahead, PREFETCH_EVENTS)->symbol);
	ahead->head++;
	ahead->count--;
}

bool lookahead_init(struct lookahead *ahead, struct trace_reader *reader,
		    const struct replay_options *options, struct run_times *run_times)
{
	*ahead = (struct lookahead){
		.reader = reader,
		.keeps_names = options->observer,
		.filter = options->filter,
		.run_times = run_times,
		.ring = malloc(LOOKAHEAD_EVENTS * sizeof(*ahead->ring)),
		.hints.record_size = sizeof(struct task_hint),
		.timers.symbols.record_size = sizeof(struct timer_symbol),
		.timers.last_cancels = calloc(TRACE_MAX_CPUS, sizeof(uint64_t)),
	};
	if (!ahead->ring || !ahead->timers.last_cancels || !late_hrtick_init(&ahead->late_hrtick))
		return false;
	fill(ahead);
	return !ahead->out_of_memory;
}

void lookahead_destroy(struct lookahead *ahead)
{
	while (ahead->count)
		drop_first(ahead);
	table_clear(&ahead->hints);
	table_clear(&ahead->timers.symbols);
	free(ahead->timers.last_cancels);
	late_hrtick_destroy(&ahead->late_hrtick);
	free(ahead->ring);
}

const struct event *lookahead_next(struct lookahead *ahead)
{
	if (ahead->started && ahead->count)
		drop_first(ahead);
	ahead->started = true;
	fill(ahead);
	if (ahead->out_of_memory || trace_error(ahead->reader))
		return NULL;
	return lookahead_peek(ahead, 0);
}

const struct event *lookahead_peek(const struct lookahead *ahead, size_t n)
{
	return n < ahead->count ? slot(ahead, n) : NULL;
}

const struct task_hint *lookahead_hint(const struct lookahead *ahead, int32_t tid)
{
	static const struct task_hint none = { .tgid = TRACE_UNKNOWN };
	const struct task_hint *hint = table_find(&ahead->hints, tid);

	return hint ? hint : &none;
}
