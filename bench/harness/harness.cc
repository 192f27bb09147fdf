// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes a program's modules a Google Benchmark program, with a benchmark for each loop
 * of each arm.
 *
 * Google Benchmark's own interleaving does not say which samples were neighbours, and
 * schedlab takes its ratios between those. So it passes --plan, and each line of the plan
 * is then a benchmark of its own.
 */
#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <err.h>
#include <getopt.h>
#include <map>
#include <random>
#include <sched.h>
#include <string>
#include <sys/time.h>
#include <vector>

#include <benchmark/benchmark.h>

extern "C" {
#include "counters.h"
#include "sample.h"
}

namespace {

/* Of CPU time, for a sample of a plan, which takes milliseconds. SIGPROF then ends the program. */
constexpr time_t STUCK_SECONDS = 30;

/* Most of a cold loop's work is untimed, so --benchmark_min_time could take hours to fill. */
constexpr benchmark::IterationCount SELF_TIMED_OPERATIONS = 1024;

struct options {
	int cpu = NO_CPU, partner = NO_CPU;
	unsigned int pmu = 0;
	bool plan = false;
};

bool has_partner, any_failed;
const unsigned long *calls;

void print_help()
{
	benchmark::PrintDefaultHelp();
	puts("          [--pin=<cpu>[,<cpu of a flush's target>]]\n"
	     "          [--pmu=<perf type of that CPU's PMU, on a hybrid machine>]\n"
	     "          [--plan] run stdin's lines: LOOP ARM LAYOUT STACK_OFFSET OPERATIONS");
}

int parse_number(const char *text, const char *option)
{
	char *end;
	long number = strtol(text, &end, 10);

	if (end == text || *end || number < 0 || number > INT32_MAX)
		errx(EXIT_USAGE, "%s: '%s' is not a whole number", option, text);
	return static_cast<int>(number);
}

void parse_pin(options &chosen, const std::string &text)
{
	size_t comma = text.find(',');

	chosen.cpu = parse_number(text.substr(0, comma).c_str(), "--pin");
	if (comma != std::string::npos)
		chosen.partner = parse_number(text.substr(comma + 1).c_str(), "--pin");
}

/* Stay on this CPU, and give a flush's target any other. */
void choose_pin(options &chosen)
{
	cpu_set_t usable = {};

	sched_getaffinity(0, sizeof(usable), &usable);
	chosen.cpu = sched_getcpu();
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (cpu != chosen.cpu && CPU_ISSET(cpu, &usable))
			chosen.partner = cpu;
	}
}

/* What Google Benchmark has left of the arguments. */
options parse_options(int argc, char **argv)
{
	static const option known[] = {
		{ "pin", required_argument, nullptr, 'c' },
		{ "pmu", required_argument, nullptr, 'u' },
		{ "plan", no_argument, nullptr, 'p' },
		{},
	};
	options chosen;

	for (int key; (key = getopt_long(argc, argv, "", known, nullptr)) != -1;) {
		if (key == 'c')
			parse_pin(chosen, optarg);
		else if (key == 'u')
			chosen.pmu = parse_number(optarg, "--pmu");
		else if (key == 'p')
			chosen.plan = true;
		else
			exit(EXIT_USAGE);
	}
	if (optind < argc)
		errx(EXIT_USAGE, "unexpected argument '%s'", argv[optind]);
	if (chosen.cpu == NO_CPU)
		choose_pin(chosen);
	return chosen;
}

void report_outcome(benchmark::State &state, const sample &taken, const bench_outcome &outcome)
{
	char digest[sizeof(outcome.digest) * 2 + 1];

	snprintf(digest, sizeof(digest), "%016" PRIx64, outcome.digest);
	state.SetLabel(digest);
	state.counters["layout"] = taken.layout;
	if (outcome.in_place)
		state.counters["in_place"] = static_cast<double>(outcome.in_place) /
					     static_cast<double>(sample_total_operations(&taken));
	if (taken.module->times_itself) {
		state.counters["ticks"] = outcome.ticks;
		state.SetIterationTime(outcome.ns * 1e-9 * static_cast<double>(taken.operations));
	}
}

void report_counts(benchmark::State &state, const double counts[NR_COUNTERS])
{
	for (int i = 0; i < NR_COUNTERS; i++) {
		if (!std::isnan(counts[i]))
			state.counters[counter_names[i]] = { counts[i],
							     benchmark::Counter::kAvgIterations };
	}
}

void run_cold(benchmark::State &state, const sample &taken)
{
	for (uint64_t done = 0; done < taken.operations; done += COLD_BATCH) {
		state.PauseTiming();
		taken.loop->cool();
		state.ResumeTiming();
		sample_run(&taken, std::min<uint64_t>(taken.operations - done, COLD_BATCH));
	}
}

const char *measure(benchmark::State &state, const sample &taken)
{
	double counts[NR_COUNTERS];
	bench_outcome outcome;

	if (taken.loop->serve && !has_partner)
		return "it needs two CPUs";
	if (const char *error = sample_begin(&taken))
		return error;
	unsigned long calls_before = *calls;

	counters_start();
	while (state.KeepRunningBatch(state.max_iterations)) {
		if (taken.loop->cool)
			run_cold(state, taken);
		else
			sample_run(&taken, taken.operations);
	}
	counters_stop(counts);
	if (*calls != calls_before)
		state.counters["calls"] = { static_cast<double>(*calls - calls_before),
					    benchmark::Counter::kAvgIterations };
	if (const char *error = sample_end(&taken, &outcome))
		return error;

	report_outcome(state, taken, outcome);
	/* Around a loop that is cold or times itself, they would count its preparations too. */
	if (!taken.module->times_itself && !taken.loop->cool)
		report_counts(state, counts);
	return nullptr;
}

void take_sample(benchmark::State &state, sample taken)
{
	taken.operations = state.max_iterations;
	if (const char *error = measure(state, taken)) {
		state.SkipWithError(error);
		any_failed = true;
	}
}

/* A patch can make a loop endless. */
void take_planned_sample(benchmark::State &state, const sample &planned)
{
	const itimerval limit = { {}, { STUCK_SECONDS, 0 } };

	setitimer(ITIMER_PROF, &limit, nullptr);
	take_sample(state, planned);
}

/* A code layout or a stack offset can move a short loop's time by a tenth. */
void take_random_sample(benchmark::State &state, const std::vector<sample> &layouts)
{
	static std::random_device random;
	sample drawn = layouts[random() % layouts.size()];

	drawn.stack_offset = random() % STACK_OFFSETS;
	take_sample(state, drawn);
}

std::string name_of(const sample &each)
{
	return std::string(each.loop->name) + "/arm:" + each.module->arm;
}

void register_plan(const modules &all)
{
	for (sample planned; sample_read(&planned, stdin, &all);) {
		auto *added = benchmark::RegisterBenchmark(name_of(planned).c_str(),
							   take_planned_sample, planned);

		added->Iterations(static_cast<benchmark::IterationCount>(planned.operations));
		if (planned.module->times_itself)
			added->UseManualTime();
	}
	/* With the default filter, Google Benchmark takes quadratic time to list them. */
	benchmark::SetBenchmarkFilter("^");
}

void register_all(const modules &all)
{
	std::map<std::string, std::vector<sample>> copies;

	std::for_each(all.first, all.end, [&](const bench_module *module) {
		for (const bench_loop *loop = module->loops; loop->name; loop++) {
			sample copy = { module, loop, 0, 0, 0 };
			std::vector<sample> &layouts = copies[name_of(copy)];

			copy.layout = layouts.size();
			layouts.push_back(copy);
		}
	});
	for (const auto &[name, layouts] : copies) {
		auto *added = benchmark::RegisterBenchmark(name.c_str(), take_random_sample,
							   layouts);

		if (layouts[0].module->times_itself)
			added->Iterations(SELF_TIMED_OPERATIONS)->UseManualTime();
	}
}

} // namespace

int bench_main(int argc, char **argv, const modules *all)
{
	benchmark::Initialize(&argc, argv, print_help);
	options chosen = parse_options(argc, argv);

	sample_pin(chosen.cpu, chosen.partner);
	calls = all->calls;
	has_partner = chosen.partner != NO_CPU;
	benchmark::AddCustomContext("pinned", std::to_string(chosen.cpu));
	if (const char *reason = counters_open(chosen.pmu))
		benchmark::AddCustomContext("no_counters", reason);

	if (chosen.plan)
		register_plan(*all);
	else
		register_all(*all);
	benchmark::RunSpecifiedBenchmarks();
	benchmark::Shutdown();
	return any_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
