// SPDX-License-Identifier: GPL-2.0-only
/*
 * The explorer runs one scenario and prints one JSON object. `schedlab check`
 * builds it, starts it and validates the arguments:
 *
 *	explorer list
 *	explorer probes
 *	explorer MODE SCENARIO CPUS TASKS WEAK REDUCE BUDGETED SECONDS MEGABYTES SEED IGNORED
 *		 STRICT EXPOSED DOMINANCE JOBS STEPS
 *
 * MODE is search, random, enumerate, or replay, which reads its steps from stdin.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <signal.h>
#include <sys/prctl.h>

#include <probe.h>

#include "json.h"
#include "search.h"

enum {
	ARG_MODE = 1,
	ARG_SCENARIO,
	ARG_CPUS,
	ARG_TASKS,
	ARG_WEAK,
	ARG_REDUCE,
	ARG_BUDGETED,
	ARG_SECONDS,
	ARG_MEGABYTES,
	ARG_SEED,
	ARG_IGNORED,
	ARG_STRICT,
	ARG_EXPOSED,
	ARG_DOMINANCE,
	ARG_JOBS,
	ARG_STEPS,
	NR_ARGS,
};

#define CONTINUE_NAME "continue"

static struct trail trail = { .loop_start = NO_STATE };

static void print_unreached(void)
{
	const struct scenario *scenario = machine.scenario;
	bool (*can_reach)(const char *cover) = scenario->subsystem->can_reach;

	json_open("unreached", '[');
	for (unsigned int i = 0; i < CHECK_MAX_OPS && scenario->ops[i].op; i++) {
		if (!machine.op_began[i] && !scenario->start)
			json_string(NULL, scenario->ops[i].op->name);
	}
	for (unsigned int i = 0; i < CHECK_MAX_COVERS && scenario->covers[i]; i++) {
		if ((!can_reach || can_reach(scenario->covers[i])) &&
		    !coverage_reached(scenario->covers[i]))
			json_string(NULL, scenario->covers[i]);
	}
	json_close(']');
}

static void print_idle_ops(void)
{
	json_open("idle_ops", '[');
	for (unsigned int i = 0; i < machine.nr_ops; i++) {
		if (!machine.op_began[i] && budget_is_workload(i))
			json_string(NULL, machine.ops[i].op->name);
	}
	json_close(']');
}

static void print_outcomes(void)
{
	size_t count;
	const u64 *outcomes = coverage_outcomes(&count);

	json_open("outcomes", '[');
	for (size_t i = 0; i < count; i++)
		json_number(NULL, outcomes[i]);
	json_close(']');
}

/* Unlike an event, a probe counts in the setup too, where all that boots the machine runs. */
static void print_probes(const char *key, bool only_run)
{
	json_open(key, '[');
	for (struct check_probe *probe = __start_check_probes; probe < __stop_check_probes;
	     probe++) {
		if (probe->ran || !only_run)
			json_number(NULL, probe->number);
	}
	json_close(']');
}

static void print_totals(void)
{
	json_number("states", totals.states);
	json_number("transitions", totals.transitions);
	json_number("states_at_rest", totals.states_at_rest);
	json_number("runs", totals.walks);
	json_number("depth", totals.depth);
	json_number("steps_made", machine.nr_steps);
	json_number("steps_by_workers", totals.steps_by_workers);
	json_number("restarts", totals.restarts);
	json_number("graph_bytes", totals.graph_bytes);
	json_number("peak_bytes", totals.peak_bytes);
	json_number("state_bytes", state_fixed_size());
	json_bool("history_capped", history_overflowed);
	json_real("seconds", seconds_elapsed());
	json_number("imposed_limit", machine.imposed_limit);
	json_bool("needs_covers", machine.strict || !findings_is_policy("COVERAGE"));
	print_unreached();
	print_idle_ops();
	print_outcomes();
	print_probes("probes", true);
}

static void print_trail(void)
{
	json_open("steps", '[');
	for (u32 i = 0; i < trail.length; i++) {
		const struct step *step = &trail.steps[i];
		u8 op = step->move.op;

		json_open(NULL, '{');
		json_number("cpu", step->move.cpu);
		json_string("action",
			    op == MOVE_CONTINUE ? CONTINUE_NAME : machine.ops[op].op->name);
		json_number("arg", step->move.arg);
		json_number("length", step->length);
		json_number("visible_at", step->visible_at);
		json_open("choices", '[');
		for (unsigned int c = 0; c < step->nr_choices; c++)
			json_number(NULL, step->choices[c]);
		json_close(']');
		json_close('}');
	}
	json_close(']');
	if (trail.loop_start < trail.length)
		json_number("loop_start", trail.loop_start);
}

/* An operation that the scenario does not have gets a number that no move has. */
static u8 op_named(const char *name)
{
	u8 op = 0;

	if (strcmp(name, CONTINUE_NAME) == 0)
		return MOVE_CONTINUE;
	while (op < machine.nr_ops && strcmp(machine.ops[op].op->name, name) != 0)
		op++;
	return op;
}

/* The loop's start, then a line a step: CPU ARG LENGTH VISIBLE_AT NR_CHOICES CHOICE... ACTION */
static void read_trail(void)
{
	struct step step = { 0 };
	char name[128];

	if (scanf("%u", &trail.loop_start) != 1)
		return;
	while (scanf("%hhu %hhu %u %u %hhu", &step.move.cpu, &step.move.arg, &step.length,
		     &step.visible_at, &step.nr_choices) == 5) {
		for (unsigned int c = 0; c < step.nr_choices; c++) {
			if (c == MAX_CHOICES || scanf("%hhu", &step.choices[c]) != 1)
				return;
		}
		if (scanf(" %127[^\n]", name) != 1)
			return;
		step.move.op = op_named(name);
		trail_append(&trail, &step);
	}
}

static int boot(void)
{
	int escape = sigsetjmp(machine.escape, 0);

	if (escape)
		return escape;
	machine_boot();
	snapshot_save(&boot_state);
	return 0;
}

/* Nothing is reported that does not happen again from the start. */
static int tell_story(void)
{
	u32 failed_at;
	int escape;

	limits.bytes = SIZE_MAX;
	story_on = true;
	escape = trail_replay(&trail, &failed_at);
	json_number("failed_at", failed_at);
	if (escape == ESCAPE_VIOLATION) {
		trail.length = failed_at;
		print_trail();
		story_print();
	}
	return escape;
}

static int search(char **argv)
{
	const char *mode = argv[ARG_MODE];

	if (strcmp(mode, "enumerate") == 0)
		return search_enumerate(&trail);
	if (strcmp(mode, "random") == 0)
		return search_random(&trail, strtoull(argv[ARG_SEED], NULL, 10),
				     strtoull(argv[ARG_STEPS], NULL, 10));
	random_warm_up();
	return search_exhaustive(&trail, false);
}

static int run(char **argv)
{
	int escape = boot();

	if (escape)
		return escape;
	if (strcmp(argv[ARG_MODE], "replay") == 0) {
		read_trail();
		stack_clear_always();
		trail_mend_loop(&trail);
		return tell_story();
	}

	escape = search(argv);
	print_totals();
	if (escape != ESCAPE_VIOLATION)
		return escape;
	trail_simplify(&trail);
	escape = tell_story();
	if (!escape)
		strcpy(machine.violation.detail, "a failure did not happen again in its replay");
	return escape == ESCAPE_VIOLATION ? escape : ESCAPE_LIMIT;
}

static void configure(char **argv)
{
	machine.scenario = catalogue_find(argv[ARG_SCENARIO]);
	machine.nr_cpus = strtoul(argv[ARG_CPUS], NULL, 10);
	machine.nr_tasks = strtoul(argv[ARG_TASKS], NULL, 10);
	machine.weak = strtoul(argv[ARG_WEAK], NULL, 10);
	machine.reduce = strtoul(argv[ARG_REDUCE], NULL, 10);
	machine.dominance = machine.reduce && strtoul(argv[ARG_DOMINANCE], NULL, 10);
	machine.budgeted = strtoul(argv[ARG_BUDGETED], NULL, 10);
	machine.ignored = argv[ARG_IGNORED];
	machine.strict = strtoul(argv[ARG_STRICT], NULL, 10);
	machine.exposed = argv[ARG_EXPOSED];
	limits.jobs = strtoul(argv[ARG_JOBS], NULL, 10);
	limits.seconds = strtod(argv[ARG_SECONDS], NULL);
	limits.bytes = strtoull(argv[ARG_MEGABYTES], NULL, 10) << 20;
}

int main(int argc, char **argv)
{
	static const char *const outcomes[] = { "finished", "violation", "mismatch", "limit" };
	int escape;

	if (argc == 2 && strcmp(argv[1], "list") == 0) {
		catalogue_print();
		return 0;
	}
	if (argc == 2 && strcmp(argv[1], "probes") == 0) {
		print_probes(NULL, false);
		return 0;
	}
	if (argc == NR_ARGS)
		configure(argv);
	if (!machine.scenario || !machine.nr_cpus || machine.nr_cpus > NR_CPUS ||
	    machine.nr_tasks > CHECK_MAX_TASKS) {
		fputs("This program is run by `schedlab check`.\n", stderr);
		return 2;
	}

	/* A search can run for hours, and must not outlive the command. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	seconds_elapsed();
	faults_init();
	json_open(NULL, '{');
	escape = run(argv);
	json_string("outcome", outcomes[escape]);
	if (escape)
		json_string("detail", machine.violation.detail);
	if (machine.unmodelled)
		json_number("unmodelled", machine.unmodelled);
	if (escape)
		json_number("access_pc", machine.access_pc);
	findings_print();
	if (escape == ESCAPE_VIOLATION)
		json_string("invariant", machine.violation.invariant);
	json_close('}');
	return 0;
}
