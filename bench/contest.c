// SPDX-License-Identifier: GPL-2.0-only
/*
 * A round takes one sample of each arm, in random order, so that a change in the
 * machine's speed reaches them alike. Every sample starts from a new setup and
 * does the same operations. Its code layout and its stack offset are drawn at
 * random, since either can move a short loop's time by a tenth.
 */
#include <alloca.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <report.h>

#include "contest.h"
#include "modules.h"

/* A sample follows an untimed run of this fraction of its length. */
#define WARM_UP_DIVISOR 4
#define MIN_OPERATIONS	WARM_UP_DIVISOR

/* A probe that takes less than this fraction of a sample is repeated, that much longer. */
#define PROBE_FACTOR 16

#define STACK_OFFSETS 4096

/* One sample in the making. */
struct trial {
	const struct contest *contest;
	const struct host *host;
	const struct bench_loop *loop;
	struct arm *arm;
	struct sample *sample;
};

/* The flag that a server polls shares its cache line with nothing that changes. */
struct server {
	_Alignas(128) bool stop;
	void (*serve)(const bool *stop);
	pthread_t thread;
};

static int fail(const struct contest *contest, const struct arm *arm, const char *why)
{
	report_error(NULL, "%s, in the arm '%s': %s", contest->name, arm->name, why);
	return STATUS_FAILED;
}

static uint64_t with_warm_up(uint64_t operations)
{
	return operations + operations / WARM_UP_DIVISOR;
}

static int time_loop(const struct trial *trial)
{
	volatile char *offset = alloca(1 + random() % STACK_OFFSETS);
	uint64_t operations = trial->contest->operations;

	*offset = 0;
	trial->loop->run(operations / WARM_UP_DIVISOR);
	*trial->sample = stopwatch_time(trial->loop->run, operations);
	if (trial->sample->ns > 0)
		return STATUS_OK;
	return fail(trial->contest, trial->arm, "no time was measured");
}

static void *run_server(void *arg)
{
	struct server *server = arg;

	server->serve(&server->stop);
	return NULL;
}

static int time_loop_with_server(const struct trial *trial)
{
	struct server server = { .serve = trial->loop->serve };
	int err = pthread_create(&server.thread, NULL, run_server, &server);
	int status = STATUS_BAD_INPUT;

	if (err)
		return report_error(NULL, "cannot start a thread: %s", strerror(err));
	if (host_pin(trial->host, server.thread, trial->contest->partner->cpu))
		status = time_loop(trial);
	__atomic_store_n(&server.stop, true, __ATOMIC_RELAXED);
	pthread_join(server.thread, NULL);
	return status;
}

static int time_and_check(const struct trial *trial)
{
	int status = trial->contest->partner ? time_loop_with_server(trial) : time_loop(trial);
	struct arm *arm = trial->arm;
	const char *error;

	if (status)
		return status;
	arm->outcome = (struct bench_outcome){};
	error = trial->loop->check(with_warm_up(trial->contest->operations), &arm->outcome);
	return error ? fail(trial->contest, arm, error) : STATUS_OK;
}

static int run_trial(const struct trial *trial)
{
	const char *error = trial->loop->setup(trial->contest->benchmark->size);
	int status = error ? fail(trial->contest, trial->arm, error) : time_and_check(trial);

	trial->loop->teardown();
	return status;
}

static int take_sample(const struct contest *contest, const struct host *host, struct arm *arm,
		       unsigned int round)
{
	struct module module;
	int status;

	if (!module_open(&module, arm->module_stem, random() % NR_LAYOUTS,
			 contest->benchmark->loop))
		return STATUS_BAD_INPUT;
	status =
		run_trial(&(struct trial){ contest, host, module.loop, arm, &arm->samples[round] });
	module_close(&module);
	return status;
}

int contest_round(struct contest *contest, const struct host *host, unsigned int round)
{
	struct arm *arms = contest->arms;
	unsigned int order[MAX_ARMS] = {};

	for (unsigned int i = 0; i < contest->nr_arms; i++) {
		unsigned int other = random() % (i + 1);

		order[i] = order[other];
		order[other] = i;
	}
	for (unsigned int i = 0; i < contest->nr_arms; i++) {
		int status = take_sample(contest, host, &arms[order[i]], round);

		if (status)
			return status;
	}
	for (unsigned int i = 0; i < contest->nr_arms; i++) {
		if (arms[i].outcome.digest != arms[ARM_OURS].outcome.digest)
			return fail(contest, &arms[i], "the arms' results differ");
	}
	return STATUS_OK;
}

static double mean_first_sample_ns(const struct contest *contest)
{
	double total = 0;

	for (unsigned int i = 0; i < contest->nr_arms; i++)
		total += contest->arms[i].samples[0].ns;
	return total / contest->nr_arms;
}

int contest_calibrate(struct contest *contest, const struct host *host, double sample_ns)
{
	double wanted;

	for (contest->operations = MIN_OPERATIONS;; contest->operations *= PROBE_FACTOR) {
		int status = contest_round(contest, host, 0);

		if (status)
			return status;
		wanted = sample_ns / mean_first_sample_ns(contest);
		if ((double)contest->operations * PROBE_FACTOR >= wanted)
			break;
	}
	contest->operations = (uint64_t)fmax(wanted, MIN_OPERATIONS);
	return STATUS_OK;
}

double contest_in_place_share(const struct contest *contest, const struct arm *arm)
{
	return (double)arm->outcome.in_place / (double)with_warm_up(contest->operations);
}
