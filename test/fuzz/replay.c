// SPDX-License-Identifier: GPL-2.0-only
/*
 * The replay behind the trace reader, with the validators on. However absurd a
 * trace is, it is refused with a reason or replayed with no rule broken.
 */
#include <replay.h>

#include "fuzz.h"

static void check_sentences(const char *text)
{
	fuzz_require(*text);
	for (const char *c = text; *c; c++)
		fuzz_require(*c >= ' ' && *c <= '~');
}

static void check_result(const struct replay_result *result)
{
	const struct replay_input *input = &result->input;

	fuzz_require(input->cpus >= 1 && input->cpus <= REPLAY_MAX_CPUS && input->span_ns >= 0);
	fuzz_require(result->variants[REPLAY_BASELINE].switches ==
		     result->variants[REPLAY_NEW].switches);
	for (int v = 0; v < NR_REPLAY_VARIANTS; v++)
		fuzz_require(result->variants[v].highest_cid < (int32_t)input->cpus);
	for (size_t i = 0; i < result->nr_notes; i++)
		check_sentences(result->notes[i].text);
	for (size_t i = 0; i < result->nr_withheld; i++) {
		fuzz_require(result->withheld[i].subsystems && result->withheld[i].columns);
		check_sentences(result->withheld[i].cause);
		check_sentences(result->withheld[i].remedy);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct replay_options options = { .verify = true };
	struct replay_result result;

	switch (replay_trace(trace_open_memory("input", data, size), &options, &result)) {
	case REPLAY_OK:
		check_result(&result);
		break;
	case REPLAY_VIOLATION:
		fprintf(stderr, "%s code, line %llu\n",
			result.violation.variant == REPLAY_NEW ? "new" : "baseline",
			(unsigned long long)result.violation.line);
		fuzz_fail(result.violation.invariant, result.violation.detail);
	case REPLAY_ERROR:
		fuzz_require(result.error.file && *result.error.cause && result.error.hint);
		break;
	}
	replay_release(&result);
	return 0;
}
