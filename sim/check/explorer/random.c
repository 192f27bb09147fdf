// SPDX-License-Identifier: GPL-2.0-only
/*
 * Random runs, for sizes that cannot be finished.
 *
 * Half of the runs follow PCT: the CPUs have random priorities, the highest that
 * can move does, and at a few random steps it drops to the bottom. That finds a
 * bug that needs d orderings, in k steps on n CPUs, with a chance of at least
 * 1 / (n * k^(d - 1)). The other half choose uniformly. Each run has its own mix
 * of operations, and ends by letting all that is in flight finish.
 */
#include "json.h"
#include "search.h"

#define MAX_RUN_STEPS	400
#define MAX_DRAIN_STEPS 5000
#define WARM_UP_STEPS	1500
#define SHORT_RUN_STEPS 60
#define MAX_OP_WEIGHT	8U

struct run {
	bool pct;
	unsigned int steps;
	unsigned int demotions; /* expected in the run */
	int priorities[NR_CPUS];
	int lowest_priority;
	u8 op_weights[MAX_OPS];
};

static u64 generator;
static unsigned int max_run_steps;
static struct move moves[MAX_MOVES];

/* SplitMix64 */
static unsigned int random_below(unsigned int n)
{
	u64 z = generator += 0x9e3779b97f4a7c15ULL;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
	z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
	/* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a run has at least one step. */
	return (z ^ z >> 31) % n;
}

/* The first alternative is the usual one, such as the newest message. */
unsigned int random_choice(unsigned int n)
{
	return random_below(2) ? 0 : random_below(n);
}

/* The same operations take more steps in Linux. */
static unsigned int short_run_steps(void)
{
	return SHORT_RUN_STEPS * (check_adapter.is_linux ? 4 : 1);
}

static void plan_run(struct run *run)
{
	run->pct = random_below(2);
	run->steps = 1 + random_below(max_run_steps);
	run->demotions = 1 + random_below(4);
	run->lowest_priority = 0;
	for (unsigned int cpu = 0; cpu < machine.nr_cpus; cpu++)
		run->priorities[cpu] = 1 + (int)random_below(1000);
	for (unsigned int op = 0; op < machine.nr_ops; op++)
		run->op_weights[op] = 1 + random_below(MAX_OP_WEIGHT);
}

static unsigned int weight_of(const struct run *run, const struct move *move, int only_cpu)
{
	if (only_cpu >= 0 && move->cpu != only_cpu)
		return 0;
	return move->op == MOVE_CONTINUE ? 4 * MAX_OP_WEIGHT : run->op_weights[move->op];
}

static const struct move *pick_move(struct run *run, unsigned int nr_moves)
{
	unsigned int total = 0, i = 0;
	int cpu = -1;

	for (unsigned int n = 0; run->pct && n < nr_moves; n++) {
		if (cpu < 0 || run->priorities[moves[n].cpu] > run->priorities[cpu])
			cpu = moves[n].cpu;
	}
	for (unsigned int n = 0; n < nr_moves; n++)
		total += weight_of(run, &moves[n], cpu);
	for (unsigned int left = random_below(total); left >= weight_of(run, &moves[i], cpu); i++)
		left -= weight_of(run, &moves[i], cpu);
	return &moves[i];
}

static void maybe_demote(struct run *run, unsigned int cpu)
{
	const struct frame *frame = context_frame(cpu_top_context(cpu));

	/* A CPU that rests could begin operations for ever, and one that spins waits for another. */
	if (!frame || frame_call(frame) == CALL_RELAX || random_below(run->steps) < run->demotions)
		run->priorities[cpu] = run->lowest_priority--;
}

/* Returns false if the machine has not come to rest. */
static bool run_once(struct trail *trail)
{
	struct run run;

	plan_run(&run);
	trail->length = 0;
	trail_follow(trail);
	totals.walks++;

	for (unsigned int n = 0; n < run.steps + MAX_DRAIN_STEPS; n++) {
		unsigned int nr_moves = machine_moves(moves);
		struct step step = { 0 };

		check_not_deadlocked(moves, nr_moves);
		if (n >= run.steps) {
			nr_moves = keep_owed_moves(moves, nr_moves);
			run.pct = false;
		}
		if (!nr_moves)
			return true;

		step.move = *pick_move(&run, nr_moves);
		trail_append(trail, &step);
		totals.transitions++;
		machine_step(&trail->steps[trail->length - 1], STEP_RANDOM);
		machine_check_state();
		maybe_demote(&run, step.move.cpu);
	}
	trail->length = run.steps;
	return false;
}

/* Only a search from there can tell a livelock from bad luck. */
static int search_stuck_run(struct trail *trail)
{
	struct totals before = totals;
	int escape = search_exhaustive(trail, true);

	totals.states = 0;
	totals.transitions += before.transitions;
	return escape;
}

static int try_run(struct trail *trail, bool *stuck)
{
	int escape = sigsetjmp(machine.escape, 0);

	if (!escape)
		*stuck = !run_once(trail);
	return escape;
}

/* A probe that the setup ran says nothing of where the runs go. */
static void forget_probes(void)
{
	for (struct check_probe *probe = __start_check_probes; probe < __stop_check_probes; probe++)
		probe->ran = false;
}

/*
 * A run that meets a limit of the model is left, and the next one begins.
 * With budgets the runs are scouts, which learn what a search would reach.
 */
int search_random(struct trail *trail, u64 seed, u64 max_steps)
{
	static struct env_violation cut;
	u64 cut_runs = 0;
	int escape = 0;

	generator = seed;
	max_run_steps = machine.budgeted ? short_run_steps() : MAX_RUN_STEPS;
	if (machine.budgeted)
		forget_probes();
	while (!escape && !out_of_time() &&
	       (!max_steps || totals.transitions + totals.walks < max_steps)) {
		bool stuck = false;

		escape = try_run(trail, &stuck);
		if (stuck)
			escape = search_stuck_run(trail);
		if (escape == ESCAPE_LIMIT) {
			cut = machine.violation;
			cut_runs++;
			escape = 0;
		}
	}
	json_number("cut_runs", cut_runs);
	json_string("cut_by", cut.detail);
	return escape;
}

/*
 * Whatever goes wrong here, the search finds again by a shorter way. What a short
 * warm-up leaves to learn needs rare races, so a longer one seldom spares the restart.
 */
void random_warm_up(void)
{
	static struct trail scratch = { .loop_start = NO_STATE };
	bool stuck = false;

	generator = 0;
	max_run_steps = short_run_steps();
	while (machine.nr_steps + totals.walks < WARM_UP_STEPS && !stuck &&
	       !try_run(&scratch, &stuck))
		;
	totals.walks = 0;
}
