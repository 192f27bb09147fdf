// SPDX-License-Identifier: GPL-2.0-only
/*
 * A round takes one sample of each arm, in random order, so that a change in the
 * machine's speed reaches them alike. Every sample starts from a new setup and
 * does the same operations. The control is a second copy of our own module.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <report.h>

#include "measure.h"
#include "stopwatch.h"

#define PROBE_OPERATIONS 4096
#define MIN_OPERATIONS	 256

/* A sample follows an untimed run of this fraction of its length. */
#define WARM_UP_DIVISOR 4

enum {
	ARM_OURS,
	ARM_CONTROL,
	ARM_FIRST_PEER,
	MAX_ARMS = ARM_FIRST_PEER + MAX_PEERS,
};

struct arm {
	const char *module;
	const struct bench_loop *loop;
	struct bench_outcome outcome;
	double ns[MAX_SAMPLES];
};

struct contest {
	const struct benchmark *benchmark;
	const struct host *host;
	uint64_t operations;
	struct arm arms[MAX_ARMS];
	unsigned int nr_arms;
};

/* The flag that a server polls shares its cache line with nothing that changes. */
struct server {
	_Alignas(128) bool stop;
	void (*serve)(const bool *stop);
	pthread_t thread;
};

static int fail(const struct contest *contest, const struct arm *arm, const char *why)
{
	report_error(NULL, "%s, in bench-%s: %s", contest->benchmark->name, arm->module, why);
	return STATUS_FAILED;
}

static uint64_t with_warm_up(uint64_t operations)
{
	return operations + operations / WARM_UP_DIVISOR;
}

static int time_loop(const struct contest *contest, struct arm *arm, unsigned int round)
{
	arm->loop->run(contest->operations / WARM_UP_DIVISOR);
	arm->ns[round] = stopwatch_time(arm->loop->run, contest->operations);
	return arm->ns[round] > 0 ? STATUS_OK : fail(contest, arm, "no time was measured");
}

static void *run_server(void *arg)
{
	struct server *server = arg;

	server->serve(&server->stop);
	return NULL;
}

static int time_loop_with_server(const struct contest *contest, struct arm *arm, unsigned int round)
{
	struct server server = { .serve = arm->loop->serve };
	int err = pthread_create(&server.thread, NULL, run_server, &server);
	int status = STATUS_BAD_INPUT;

	if (err)
		return report_error(NULL, "cannot start a thread: %s", strerror(err));
	if (host_pin(contest->host, server.thread, contest->host->pins[1]))
		status = time_loop(contest, arm, round);
	__atomic_store_n(&server.stop, true, __ATOMIC_RELAXED);
	pthread_join(server.thread, NULL);
	return status;
}

static int time_and_check(const struct contest *contest, struct arm *arm, unsigned int round)
{
	int status = arm->loop->serve ? time_loop_with_server(contest, arm, round) :
					time_loop(contest, arm, round);
	const char *error;

	if (status)
		return status;
	arm->outcome = (struct bench_outcome){};
	error = arm->loop->check(with_warm_up(contest->operations), &arm->outcome);
	return error ? fail(contest, arm, error) : STATUS_OK;
}

static int take_sample(const struct contest *contest, struct arm *arm, unsigned int round)
{
	const char *error = arm->loop->setup(contest->benchmark->size);
	int status = error ? fail(contest, arm, error) : time_and_check(contest, arm, round);

	arm->loop->teardown();
	return status;
}

static int run_round(struct contest *contest, unsigned int round)
{
	struct arm *arms = contest->arms;
	unsigned int order[MAX_ARMS] = {};

	for (unsigned int i = 0; i < contest->nr_arms; i++) {
		unsigned int other = random() % (i + 1);

		order[i] = order[other];
		order[other] = i;
	}
	for (unsigned int i = 0; i < contest->nr_arms; i++) {
		int status = take_sample(contest, &arms[order[i]], round);

		if (status)
			return status;
	}
	for (unsigned int i = 0; i < contest->nr_arms; i++) {
		if (arms[i].outcome.digest != arms[ARM_OURS].outcome.digest)
			return fail(contest, &arms[i], "the result differs from the new code's");
	}
	return STATUS_OK;
}

/* Size the samples so that an arm's takes @sample_ns on average. */
static int calibrate(struct contest *contest, double sample_ns)
{
	double total = 0;
	int status;

	contest->operations = PROBE_OPERATIONS;
	status = run_round(contest, 0);
	if (status)
		return status;

	for (unsigned int i = 0; i < contest->nr_arms; i++)
		total += contest->arms[i].ns[0];
	contest->operations = fmax(sample_ns * contest->nr_arms / total, MIN_OPERATIONS);
	return STATUS_OK;
}

static bool add_arm(struct contest *contest, const char *module)
{
	bool copy = contest->nr_arms == ARM_CONTROL;
	struct arm *arm = &contest->arms[contest->nr_arms++];

	arm->module = module;
	arm->loop = catalog_load(module, copy, contest->benchmark->loop);
	return arm->loop;
}

static bool load_arms(struct contest *contest)
{
	const struct family *family = contest->benchmark->family;

	while (contest->nr_arms < ARM_FIRST_PEER) {
		if (!add_arm(contest, family->module))
			return false;
	}
	for (unsigned int i = 0; i < MAX_PEERS && family->peers[i].name; i++) {
		if (!add_arm(contest, family->peers[i].module))
			return false;
	}
	return true;
}

static void reduce(const struct contest *contest, unsigned int rounds, struct result *result)
{
	const struct arm *ours = &contest->arms[ARM_OURS];

	result->operations = contest->operations;
	result->ns = estimate_median(ours->ns, rounds).median;
	result->in_place_share = (double)ours->outcome.in_place / with_warm_up(contest->operations);
	result->control = estimate_speedup(contest->arms[ARM_CONTROL].ns, ours->ns, rounds);
	result->nr_comparisons = contest->nr_arms - ARM_FIRST_PEER;

	for (unsigned int i = 0; i < result->nr_comparisons; i++) {
		const struct arm *peer = &contest->arms[ARM_FIRST_PEER + i];
		struct comparison *comparison = &result->comparisons[i];

		comparison->against = contest->benchmark->family->peers[i].name;
		comparison->ns = estimate_median(peer->ns, rounds).median;
		comparison->speedup = estimate_speedup(peer->ns, ours->ns, rounds);
		comparison->verdict = judge(comparison->speedup, result->control);
	}
}

int measure(struct result *result, const struct host *host, struct effort effort)
{
	struct contest contest = { .benchmark = result->benchmark, .host = host };
	int status;

	if (!load_arms(&contest))
		return STATUS_BAD_INPUT;
	if (contest.arms[ARM_OURS].loop->serve && host->nr_pins < 2) {
		result->skipped = "needs two CPUs, and this run has one";
		return STATUS_OK;
	}

	status = calibrate(&contest, effort.sample_ns);
	for (unsigned int round = 0; !status && round < effort.rounds; round++) {
		report_progress("%s: round %u of %u", result->benchmark->name, round + 1,
				effort.rounds);
		status = run_round(&contest, round);
	}
	if (!status)
		reduce(&contest, effort.rounds, result);
	return status;
}
