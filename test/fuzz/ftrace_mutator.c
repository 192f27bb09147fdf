// SPDX-License-Identifier: GPL-2.0-only
/*
 * Most changes of bytes only make a line unreadable, and never reach the replay.
 * This mutator mostly adds and removes whole events, which are well formed and
 * name the same few tasks, CPUs and timers, but tell an absurd story.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../support/choices.h"

#define MAX_LINE 512

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);

/* $p is a task, $c a CPU, $n a time and $x a small number. (a/b) is one of a and b. */
static const char *const events[] = {
	("sched_switch: prev_comm=t prev_pid=$p prev_prio=120 prev_state=(R/R+/S/X/Z) ==> "
	 "next_comm=(t/kworker) next_pid=$p next_prio=(120/120/50/-1)"),
	("sched_switch: prev_comm=t prev_pid=$p prev_prio=120 prev_state=(R/S) ==> "
	 "next_comm=t next_pid=$p next_prio=120"),
	"sched_(waking/wakeup/wakeup_new): comm=t pid=$p prio=120 target_cpu=00$c",
	"sched_migrate_task: comm=t pid=$p prio=120 orig_cpu=$c dest_cpu=$c",
	"task_newtask: pid=$p comm=t clone_flags=(3d0f00/1200000/4100/800700) oom_score_adj=0",
	"sched_process_fork: comm=t pid=$p child_comm=t child_pid=$p",
	"sched_process_exec: filename=t pid=$p old_pid=$p",
	"sched_process_exit: comm=t pid=$p prio=120",
	"rseq_update: cpu_id=$c node_id=0 mm_cid=$x",
	"tracing_mark_write: affinity pid=$p mask=0x($x/f/f00)",
	("hrtimer_start: hrtimer=a$x function=(hrtick/tick_nohz_handler/hrtimer_wakeup) "
	 "expires=$n softexpires=$n mode=(ABS/REL)(/|PINNED)(/|SOFT/|HARD) was_armed=(0/1)"),
	"hrtimer_start: hrtimer=a$x function=(hrtick/hrtimer_wakeup) expires=$n softexpires=$n",
	"hrtimer_(cancel/expire_exit): hrtimer=a$x",
	"hrtimer_expire_entry: hrtimer=a$x function=(hrtick/tick_nohz_handler/f) now=$n",
	"local_timer_(entry/exit): vector=236",
	"tlb_flush: pages:(-1/$x/$n) reason:r \\($x)",
	"ipi_send_cpu: cpu=$c callsite=on_each_cpu_cond_mask callback=(0x0/flush_tlb_func)",
	"ipi_send_cpumask: cpumask=0000000$x callsite=on_each_cpu_cond_mask callback=f",
	"csd_queue_cpu: cpu=$c callsite=f func=(flush_tlb_func/__hrtick_start) csd=b$x",
	"csd_function_(entry/exit): func=(flush_tlb_func/__hrtick_start), csd=b$x",
};

/* Time mostly follows the @place in the input, in bytes. */
static uint64_t choose_time(struct choices *choices, size_t place)
{
	if (one_in(choices, 32))
		return (uint64_t)INT64_MAX >> choose(choices, 64);
	return 1000000000 + place * 1000 + choose(choices, 1000 << choose(choices, 12));
}

static void print_value(FILE *line, char kind, struct choices *choices, size_t place)
{
	if (kind == 'n')
		fprintf(line, "%" PRIu64, choose_time(choices, place));
	else
		fprintf(line, "%" PRIu64, choose(choices, kind == 'c' ? 4 : 6));
}

/* @at is after a '('. Returns the start of one of the alternatives. */
static const char *choose_alternative(const char *at, struct choices *choices)
{
	unsigned int count = 1;

	for (const char *c = at; *c != ')'; c++)
		count += *c == '/';
	for (unsigned int skip = choose(choices, count); skip; skip--)
		at = strchr(at, '/') + 1;
	return at;
}

static void expand(FILE *line, const char *at, struct choices *choices, size_t place)
{
	bool in_group = false;

	while (*at) {
		char c = *at++;

		if (c == '$') {
			print_value(line, *at++, choices, place);
		} else if (c == '(') {
			at = choose_alternative(at, choices);
			in_group = true;
		} else if (in_group && (c == '/' || c == ')')) {
			at = strchr(at - 1, ')') + 1;
			in_group = false;
		} else {
			fputc(c == '\\' ? *at++ : c, line);
		}
	}
}

static void print_line(FILE *line, struct choices *choices, size_t place)
{
	uint64_t time = choose_time(choices, place);

	if (one_in(choices, 32)) {
		expand(line, "CPU:$c [LOST 5 EVENTS]\n", choices, place);
		return;
	}
	expand(line, "t-$p \\((1/2/$p/-------)) [00$c] (...../d..2./dNh1./d.s1.) ", choices, place);
	fprintf(line, "%" PRIu64 ".%09" PRIu64 ": ", time / 1000000000, time % 1000000000);
	expand(line, choose_from(choices, events), choices, place);
	fputc('\n', line);
}

static size_t choose_line(const uint8_t *data, size_t size, struct choices *choices)
{
	const uint8_t *newline = memrchr(data, '\n', choose(choices, size + 1));

	return newline ? newline + 1 - data : 0;
}

static size_t add_line(uint8_t *data, size_t size, size_t max_size, struct choices *choices)
{
	size_t at = choose_line(data, size, choices), length;
	char text[MAX_LINE];
	FILE *line = fmemopen(text, sizeof(text), "w");

	if (!line)
		return size;
	print_line(line, choices, at);
	length = ftell(line);
	fclose(line);
	if (size + length > max_size)
		return size;

	memmove(data + at + length, data + at, size - at);
	memcpy(data + at, text, length);
	return size + length;
}

static size_t remove_line(uint8_t *data, size_t size, struct choices *choices)
{
	size_t at = choose_line(data, size, choices);
	const uint8_t *newline = memchr(data + at, '\n', size - at);
	size_t end = newline ? (size_t)(newline + 1 - data) : size;

	memmove(data + at, data + end, size - end);
	return size - (end - at);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	struct choices choices = choices_from_seed(seed);

	if (one_in(&choices, 4))
		return LLVMFuzzerMutate(data, size, max_size);
	for (unsigned int n = choose(&choices, 6); n; n--)
		size = remove_line(data, size, &choices);
	for (unsigned int n = choose(&choices, 8); n; n--)
		size = add_line(data, size, max_size, &choices);
	return size;
}
