// SPDX-License-Identifier: GPL-2.0-only
/*
 * One sample at a time, since Google Benchmark's own interleaving does not say
 * which samples were neighbours, and the ratios are taken between those.
 */
#include <benchmark/benchmark.h>

#include "stopwatch.h"

namespace {

struct LastResult : benchmark::BenchmarkReporter {
	bool ReportContext(const Context &) override
	{
		return true;
	}

	void ReportRuns(const std::vector<Run> &runs) override
	{
		for (const Run &run : runs)
			nanoseconds = run.GetAdjustedCPUTime();
	}

	double nanoseconds = 0;
};

void (*timed_loop)(uint64_t operations);

void run_timed_loop(benchmark::State &state)
{
	while (state.KeepRunningBatch(state.max_iterations))
		timed_loop(state.max_iterations);
}

auto *const sample = benchmark::RegisterBenchmark("sample", run_timed_loop);

} // namespace

double stopwatch_time(void (*run)(uint64_t operations), uint64_t operations)
{
	LastResult result;

	timed_loop = run;
	sample->Iterations(operations)->Repetitions(1)->Unit(benchmark::kNanosecond);
	benchmark::RunSpecifiedBenchmarks(&result, "all");
	return result.nanoseconds;
}
