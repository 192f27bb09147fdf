// SPDX-License-Identifier: GPL-2.0-only
#include <argp.h>
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <linux/minmax.h>

#include "stress.h"

#define DEFAULT_CPUS	      8
#define OPERATIONS_PER_THREAD 1000 /* in one round */

/* A goal counts once it has been reached this often. */
#define MIN_REACHED 3

/* A host that seldom runs the threads together needs more operations to reach the goals. */
#define MAX_EXTENSION 20

struct options {
	u64 cpus, threads_per_cpu, operations, seed;
	const struct stress_test *test;
};

static const struct stress_test *find_test(const char *name)
{
	static const struct stress_test *const tests[] = { &cid_stress, &timer_stress,
							   &tlb_stress };

	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		if (!strcmp(tests[i]->name, name))
			return tests[i];
	}
	return NULL;
}

static u64 parse_number(const struct argp_state *state, const char *text, u64 min, u64 max)
{
	char *end;
	u64 number;

	errno = 0;
	number = strtoull(text, &end, 10);
	if (!isdigit(*text) || *end || errno || number < min || number > max)
		argp_error(state, "'%s' is not a number from %llu to %llu", text, min, max);
	return number;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case 'c':
		options->cpus = parse_number(state, arg, 1, STRESS_MAX_THREADS);
		return 0;
	case 't':
		options->threads_per_cpu = parse_number(state, arg, 1, STRESS_MAX_THREADS);
		return 0;
	case 'o':
		options->operations = parse_number(state, arg, 1, INT64_MAX / MAX_EXTENSION);
		return 0;
	case 's':
		options->seed = parse_number(state, arg, 0, UINT64_MAX);
		return 0;
	case ARGP_KEY_ARG:
		options->test = find_test(arg);
		return 0;
	case ARGP_KEY_END:
		if (state->arg_num != 1 || !options->test)
			argp_error(state, "name one test: cid, timer or tlb");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static struct options parse_options(int argc, char **argv)
{
	static const struct argp_option known[] = {
		{ "cpus", 'c', "N", .doc = "use at most N of the host's CPUs (default: 8)" },
		{ "threads-per-cpu", 't', "N",
		  .doc = "(default: 1; there are always at least two threads)" },
		{ "operations", 'o', "N",
		  .doc = "in all threads together (default: about a second's worth)" },
		{ "seed", 's', "N",
		  .doc = "fixes each thread's choices, but not their interleaving" },
		{},
	};
	static const struct argp parser = {
		.options = known,
		.parser = parse_option,
		.args_doc = "cid|timer|tlb",
		.doc = "Runs one subsystem's real code on pinned threads.\n"
		       "Example: stress cid --threads-per-cpu 4 --operations 10000000",
	};
	struct options options = { .cpus = DEFAULT_CPUS, .threads_per_cpu = 1 };

	argp_err_exit_status = STRESS_ERROR;
	argp_parse(&parser, argc, argv, 0, NULL, &options);
	return options;
}

/* Returns the number of CPUs used. */
static unsigned int place_threads(struct stress_run *run, const struct options *options)
{
	unsigned int nr_cpus = 0;
	cpu_set_t usable;

	if (sched_getaffinity(0, sizeof(usable), &usable))
		err(STRESS_ERROR, "cannot tell which CPUs to use");
	for (unsigned int cpu = 0; cpu < CPU_SETSIZE && nr_cpus < options->cpus; cpu++) {
		if (CPU_ISSET(cpu, &usable))
			run->pins[nr_cpus++] = cpu;
	}

	run->nr_threads = max_t(unsigned int, nr_cpus * options->threads_per_cpu, 2);
	if (run->nr_threads > STRESS_MAX_THREADS)
		errx(STRESS_ERROR, "%u threads are more than %d: lower --cpus or --threads-per-cpu",
		     run->nr_threads, STRESS_MAX_THREADS);
	for (unsigned int thread = nr_cpus; thread < run->nr_threads; thread++)
		run->pins[thread] = run->pins[thread - nr_cpus];
	return nr_cpus;
}

static bool reached_all_goals(const struct stress_run *run)
{
	for (const struct required_goal *required = run->test->goals; required->name; required++) {
		if (run->reached[required->goal] < MIN_REACHED)
			return false;
	}
	return true;
}

static void run_rounds(struct stress_run *run, u64 operations)
{
	u64 per_round = min_t(u64, operations, OPERATIONS_PER_THREAD * run->nr_threads);

	while (run->operations < operations ||
	       (!reached_all_goals(run) && run->operations < MAX_EXTENSION * operations))
		stress_round(run, per_round);
}

static int print_verdict(const struct stress_run *run, unsigned int nr_cpus)
{
	bool complete = reached_all_goals(run);

	printf("%s: %s: %llu operations, %u threads on %u CPUs\n", run->test->name,
	       complete ? "pass" : "incomplete", (unsigned long long)run->operations,
	       run->nr_threads, nr_cpus);
	for (const struct required_goal *required = run->test->goals; required->name; required++) {
		unsigned long long count = run->reached[required->goal];

		printf("%12llu  %s%s\n", count, required->name,
		       count < MIN_REACHED ? ": too few" : "");
	}
	return complete ? STRESS_PASS : STRESS_INCOMPLETE;
}

int main(int argc, char **argv)
{
	struct options options = parse_options(argc, argv);
	struct stress_run run = { .test = options.test, .seeds = choices_from_seed(options.seed) };
	unsigned int nr_cpus = place_threads(&run, &options);

	stress_boot(&run);
	run_rounds(&run, options.operations ?: run.test->operations);
	env_shutdown();
	return print_verdict(&run, nr_cpus);
}
