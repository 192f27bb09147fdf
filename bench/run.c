// SPDX-License-Identifier: GPL-2.0-only
#include <regex.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include <report.h>

#include "modules.h"
#include "run.h"
#include "stats.h"

#define SAMPLE_NS	2.5e6
#define QUICK_SAMPLE_NS 1e6

/* Of CPU time. A contest's round takes milliseconds. */
#define STUCK_SECONDS 30

_Static_assert(MAX_ROUNDS <= MAX_SAMPLES, "the statistics take every round");

/* Appends it at @link, if @pattern matches. Returns the list's new end. */
static struct contest **offer(struct contest **link, const regex_t *pattern,
			      const struct benchmark *benchmark, const struct partner *partner)
{
	char *name = report_format("%s%s%s", benchmark->name, partner ? "/" : "",
				   partner ? distance_names[partner->distance] : "");
	struct contest *contest;

	if (regexec(pattern, name, 0, NULL, 0) && regexec(pattern, benchmark->name, 0, NULL, 0)) {
		free(name);
		return link;
	}
	contest = report_need(calloc(1, sizeof(*contest)));
	contest->name = name;
	contest->benchmark = benchmark;
	contest->partner = partner;
	if (benchmark->family->needs_partner && !partner)
		contest->skipped = "needs two CPUs, and this run has one";
	*link = contest;
	return &contest->next;
}

int run_select(struct run *run)
{
	const char *filter = run->options.filter;
	struct contest **end = &run->contests;
	regex_t pattern;
	int err = regcomp(&pattern, filter, REG_EXTENDED | REG_NOSUB);

	if (err) {
		char why[128];

		regerror(err, &pattern, why, sizeof(why));
		return report_error(NULL, "--filter '%s': %s", filter, why);
	}
	for (const struct benchmark *benchmark = benchmarks; benchmark->name; benchmark++) {
		unsigned int pairs = benchmark->family->needs_partner ? run->host.nr_partners : 0;

		if (!pairs)
			end = offer(end, &pattern, benchmark, NULL);
		for (unsigned int i = 0; i < pairs; i++)
			end = offer(end, &pattern, benchmark, &run->host.partners[i]);
	}
	regfree(&pattern);

	if (!run->contests)
		return report_error("For their names, run: schedlab bench --help",
				    "--filter '%s' matches no benchmark", filter);
	return STATUS_OK;
}

const char *run_subject(const struct run *run)
{
	if (run->options.patch)
		return "patched code";
	return run->options.against ? "present code" : "new code";
}

static void add_arm(struct contest *contest, const char *name, const char *dir, const char *module)
{
	struct arm *arm = &contest->arms[contest->nr_arms++];

	arm->name = name;
	arm->module_stem = report_format("%s/bench-%s", dir, module);
}

static void add_earlier_self(struct contest *contest, const struct options *options)
{
	char *dir = report_format("%s/before", options->variants);

	add_arm(contest, options->against ?: "unpatched", dir, contest->benchmark->family->module);
	free(dir);
}

static void add_arms(struct contest *contest, const struct run *run, const char *dir)
{
	const struct family *family = contest->benchmark->family;

	while (contest->nr_arms < ARM_FIRST_PEER)
		add_arm(contest, run_subject(run), dir, family->module);
	if (run->options.variants) {
		add_earlier_self(contest, &run->options);
		return;
	}
	for (unsigned int i = 0; i < MAX_PEERS && family->peers[i].name; i++)
		add_arm(contest, family->peers[i].name, dir, family->peers[i].module);
}

int run_add_arms(struct run *run)
{
	const char *variants = run->options.variants;
	char *dir = variants ? report_format("%s/after", variants) : beside_program(".");

	if (!dir)
		return STATUS_BAD_INPUT;
	for_each_contest(contest, run) {
		if (!contest->skipped)
			add_arms(contest, run, dir);
	}
	free(dir);
	return STATUS_OK;
}

static void give_up(int signal)
{
	static const char message[] = "\nschedlab: an arm is in an endless loop\n";

	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(STATUS_FAILED);
}

/* A patch can make a loop endless. */
static void restart_watchdog(void)
{
	signal(SIGPROF, give_up);
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = STUCK_SECONDS }, NULL);
}

static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int run_round(const struct run *run, double started)
{
	double sample_ns = run->options.quick ? QUICK_SAMPLE_NS : SAMPLE_NS;
	int status = STATUS_OK;

	for_each_contest(contest, run) {
		if (contest->skipped)
			continue;
		report_progress("%.0f s, round %u: %s", seconds_now() - started, run->rounds + 1,
				contest->name);
		restart_watchdog();
		if (!run->rounds)
			status = contest_calibrate(contest, &run->host, sample_ns);
		if (!status)
			status = contest_round(contest, &run->host, run->rounds);
		if (status)
			break;
	}
	return status;
}

/* Each round visits every benchmark, so that each one's samples span the whole run. */
int run_measure(struct run *run)
{
	double started = seconds_now(), deadline = started + (double)run->options.seconds;

	/* Another run must not draw the same layouts, or it would repeat their luck. */
	srandom(getpid() ^ time(NULL));
	while (run->rounds < MIN_SAMPLES ||
	       (run->rounds < MAX_ROUNDS && seconds_now() < deadline)) {
		int status = run_round(run, started);

		if (status)
			return status;
		run->rounds++;
	}
	report_progress_end();
	return STATUS_OK;
}

void run_free(struct run *run)
{
	while (run->contests) {
		struct contest *contest = run->contests;

		run->contests = contest->next;
		for (unsigned int i = 0; i < contest->nr_arms; i++)
			free(contest->arms[i].module_stem);
		free(contest->name);
		free(contest);
	}
	conditions_free(&run->conditions);
	host_close(&run->host);
}
