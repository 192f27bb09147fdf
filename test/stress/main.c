// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <getopt.h>
#include <sched.h>
#include <string.h>

#include <host.h>
#include <report.h>

#include <linux/minmax.h>

#include "stress.h"

#define DEFAULT_CPUS	      8
#define OPERATIONS_PER_THREAD 1000 /* in one round */

/* A claim counts once it has been reached this often. */
#define MIN_REACHED 3

/* A host that seldom runs the threads together needs more operations to reach the claims. */
#define MAX_EXTENSION 20

static const char usage[] =
	"Example: stress cid --threads-per-cpu 4 --operations 10000000\n"
	"\n"
	"Usage: stress cid|timer|tlb [OPTION...]\n"
	"\n"
	"Runs one subsystem's real code on pinned threads.\n"
	"\n"
	"  --cpus N              use at most N of the host's CPUs (default: 8)\n"
	"  --threads-per-cpu N   (default: 1; there are always at least two threads)\n"
	"  --operations N        in all threads together (default: about a second's worth)\n"
	"  --seed N              fixes each thread's choices, but not their interleaving\n";

struct options {
	uint64_t cpus, threads_per_cpu, operations, seed;
	const struct stress_test *test;
	bool help;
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

static bool parse_option(int key, char **argv, struct options *options)
{
	switch (key) {
	case 'c':
		return report_parse_number("--cpus", optarg, 1, STRESS_MAX_THREADS, &options->cpus);
	case 't':
		return report_parse_number("--threads-per-cpu", optarg, 1, STRESS_MAX_THREADS,
					   &options->threads_per_cpu);
	case 'o':
		return report_parse_number("--operations", optarg, 1, INT64_MAX / MAX_EXTENSION,
					   &options->operations);
	case 's':
		return report_parse_number("--seed", optarg, 0, UINT64_MAX, &options->seed);
	case 'h':
		options->help = true;
		return true;
	default:
		report_error("See: stress --help", "unknown option, or no value: %s",
			     argv[optind - 1]);
		return false;
	}
}

static bool parse_options(int argc, char **argv, struct options *options)
{
	static const struct option known[] = {
		{ "cpus", required_argument, NULL, 'c' },
		{ "threads-per-cpu", required_argument, NULL, 't' },
		{ "operations", required_argument, NULL, 'o' },
		{ "seed", required_argument, NULL, 's' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int key;

	while ((key = getopt_long(argc, argv, ":h", known, NULL)) != -1) {
		if (!parse_option(key, argv, options))
			return false;
	}
	if (options->help)
		return true;

	options->test = optind == argc - 1 ? find_test(argv[optind]) : NULL;
	if (!options->test) {
		report_error("See: stress --help", "name one test: cid, timer or tlb");
		return false;
	}
	options->operations = options->operations ?: options->test->operations;
	return true;
}

/* Call it before host_open(), which pins this thread. Returns the CPUs used, or 0 for an error. */
static unsigned int place_threads(struct stress_run *run, const struct options *options)
{
	unsigned int nr_cpus = 0;
	cpu_set_t usable;

	if (sched_getaffinity(0, sizeof(usable), &usable)) {
		report_error(NULL, "cannot tell which CPUs to use: %s", strerror(errno));
		return 0;
	}
	for (unsigned int cpu = 0; cpu < CPU_SETSIZE && nr_cpus < options->cpus; cpu++) {
		if (CPU_ISSET(cpu, &usable))
			run->pins[nr_cpus++] = cpu;
	}

	run->nr_threads = max_t(unsigned int, nr_cpus * options->threads_per_cpu, 2);
	if (run->nr_threads > STRESS_MAX_THREADS) {
		report_error("Lower --cpus or --threads-per-cpu.",
			     "%u threads are more than the limit of %d", run->nr_threads,
			     STRESS_MAX_THREADS);
		return 0;
	}
	for (unsigned int thread = nr_cpus; thread < run->nr_threads; thread++)
		run->pins[thread] = run->pins[thread - nr_cpus];
	return nr_cpus;
}

static bool reached_all_claims(const struct stress_run *run)
{
	for (const struct stress_claim *claim = run->test->claims; claim->name; claim++) {
		if (run->reached[claim->goal] < MIN_REACHED)
			return false;
	}
	return true;
}

static void run_rounds(struct stress_run *run, u64 operations)
{
	u64 per_round = min_t(u64, operations, OPERATIONS_PER_THREAD * run->nr_threads);

	while (run->operations < operations ||
	       (!reached_all_claims(run) && run->operations < MAX_EXTENSION * operations)) {
		stress_round(run, per_round);
		report_progress("%s: %llu operations", run->test->name,
				(unsigned long long)run->operations);
	}
	report_progress_end();
}

static int print_verdict(const struct stress_run *run, unsigned int nr_cpus)
{
	bool complete = reached_all_claims(run);

	printf("%s: %s: %llu operations, %u threads on %u CPUs\n", run->test->name,
	       complete ? "pass" : "incomplete", (unsigned long long)run->operations,
	       run->nr_threads, nr_cpus);
	for (const struct stress_claim *claim = run->test->claims; claim->name; claim++) {
		unsigned long long count = run->reached[claim->goal];

		printf("%12llu  %s%s\n", count, claim->name,
		       count < MIN_REACHED ? ": too few" : "");
	}
	return complete ? STATUS_OK : STATUS_INCOMPLETE;
}

static int run_test(const struct options *options)
{
	struct host host;
	struct stress_run run = {
		.test = options->test,
		.host = &host,
		.seeds = choices_from_seed(options->seed),
	};
	unsigned int nr_cpus = place_threads(&run, options);
	int status = STATUS_BAD_INPUT;

	if (!nr_cpus)
		return status;
	if (host_open(&host, NULL)) {
		stress_boot(&run);
		run_rounds(&run, options->operations);
		status = print_verdict(&run, nr_cpus);
		env_shutdown();
	}
	host_close(&host);
	return status;
}

int main(int argc, char **argv)
{
	struct options options = { .cpus = DEFAULT_CPUS, .threads_per_cpu = 1 };

	if (!parse_options(argc, argv, &options))
		return STATUS_BAD_INPUT;
	if (options.help) {
		fputs(usage, stdout);
		return report_finish(STATUS_OK);
	}
	return report_finish(run_test(&options));
}
