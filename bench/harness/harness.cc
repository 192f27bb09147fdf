// SPDX-License-Identifier: GPL-2.0-only
/*
 * One sample at a time, since Google Benchmark's own interleaving does not say
 * which samples were neighbours, and the ratios are taken between those.
 */
#include <benchmark/benchmark.h>

#include "stopwatch.h"

namespace {

void (*timed_loop)(uint64_t operations);
sample result;

struct LastResult : benchmark::BenchmarkReporter {
	bool ReportContext(const Context &) override
	{
		return true;
	}

	void ReportRuns(const std::vector<Run> &runs) override
	{
		for (const Run &run : runs) {
			result.ns = run.GetAdjustedCPUTime();
			result.wall_ns = run.GetAdjustedRealTime();
		}
	}
};

void run_timed_loop(benchmark::State &state)
{
	counters_start();
	while (state.KeepRunningBatch(state.max_iterations))
		timed_loop(state.max_iterations);
	counters_stop(result.counts);
}

auto *const registered = benchmark::RegisterBenchmark("sample", run_timed_loop);

} // namespace

sample stopwatch_time(void (*run)(uint64_t operations), uint64_t operations)
{
	LastResult reporter;

	timed_loop = run;
	result = {};
	registered->Iterations(operations)->Repetitions(1)->Unit(benchmark::kNanosecond);
	benchmark::RunSpecifiedBenchmarks(&reporter, "all");
	for (double &count : result.counts)
		count /= static_cast<double>(operations);
	return result;
}
