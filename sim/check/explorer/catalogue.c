// SPDX-License-Identifier: GPL-2.0-only
/* The scenarios of a program, written or generated, as they apply to the code under test. */
#include <stdio.h>
#include <string.h>

#include <linux/minmax.h>

#include <family.h>

#include "explorer.h"
#include "json.h"

/* A program may have none of either. */
extern const struct scenario *const __start_check_scenarios[] __attribute__((weak));
extern const struct scenario *const __stop_check_scenarios[] __attribute__((weak));
extern const struct check_family *const __start_check_families[] __attribute__((weak));
extern const struct check_family *const __stop_check_families[] __attribute__((weak));

_Static_assert(2 * CHECK_MAX_BESIDE <= CHECK_MAX_OPS, "a size's and a state's fit together");

/* The scenario that is being looked at, and its family if it has one. */
static struct scenario entry;
static const struct check_family *entry_family;

static void fit_written(const struct scenario *scenario)
{
	const struct scenario *variant = scenario->on_linux;

	entry = *scenario;
	entry_family = NULL;
	if (!variant || !check_adapter.is_linux)
		return;
	entry.without = 0;
	entry.cpus = variant->cpus ?: entry.cpus;
	entry.tasks = variant->tasks ?: entry.tasks;
	entry.setup = variant->setup ?: entry.setup;
	if (variant->ops[0].op) {
		memcpy(entry.ops, variant->ops, sizeof(entry.ops));
		entry.finite_below = variant->finite_below;
	}
	if (variant->pools[PHASE_RACE].any)
		entry.pools[PHASE_RACE] = variant->pools[PHASE_RACE];
	if (variant->covers[0])
		memcpy(entry.covers, variant->covers, sizeof(entry.covers));
}

static const struct check_start *fit_start(const struct check_start *start)
{
	const struct check_start *variant = start->on_linux;
	static struct check_start fitted;

	if (!check_adapter.is_linux)
		return start;
	fitted = *start;
	fitted.without = 0;
	if (variant) {
		fitted.setup = variant->setup ?: start->setup;
		fitted.tasks = variant->tasks ?: start->tasks;
		fitted.possible_cpus = variant->possible_cpus ?: start->possible_cpus;
	}
	return &fitted;
}

static const char *refusal_of(const struct check_op *op)
{
	return op->refusal ? op->refusal() : NULL;
}

static void fill_pool(enum check_phase phase, unsigned int any, const struct check_op *const *ops)
{
	struct op_pool *pool = &entry.pools[phase];
	unsigned int count = 0;

	for (unsigned int i = 0; any && i < CHECK_MAX_POOL && ops[i]; i++) {
		if (!refusal_of(ops[i]))
			pool->of[count++] = ops[i];
	}
	pool->any = count ? any : 0;
}

static void add_budgets(const struct op_budget *budgets)
{
	for (unsigned int i = 0; i < CHECK_MAX_BESIDE && budgets[i].op; i++) {
		struct op_budget *own = entry.ops;

		if (refusal_of(budgets[i].op))
			continue;
		while (own->op && own->op != budgets[i].op)
			own++;
		if (!own->op)
			*own = budgets[i];
		else if (own->times)
			own->times = budgets[i].times ? own->times + budgets[i].times : 0;
	}
}

static bool generate(const struct check_family *family, const struct check_start *start,
		     const struct check_size *size)
{
	unsigned int cpus = max(size->cpus, start->possible_cpus);
	static char name[128];

	snprintf(name, sizeof(name), "%s/%s/%s/%u-%s", family->name, size->name, start->name,
		 size->cpus, size->weak ? "weak" : "sc");
	entry_family = family;
	entry = (struct scenario){
		.name = name,
		.about = start->about,
		.subsystem = family->subsystem,
		.tier = size->tier,
		.cpus = cpus,
		.spare_cpus = cpus - size->cpus,
		.tasks = size->tasks + start->tasks,
		.weak = size->weak,
		.serial = size->serial,
		.without = start->without,
		.setup = start->setup,
		.start = start,
	};
	memcpy(entry.covers, start->covers, sizeof(entry.covers));
	add_budgets(size->beside);
	add_budgets(start->beside);
	fill_pool(PHASE_OPENING, size->opening, family->ops);
	fill_pool(PHASE_RACE, size->any, family->ops);
	fill_pool(PHASE_CLOSING, size->closing, family->closing);
	return !family->fit || family->fit(&entry, size);
}

/* Makes each scenario the entry in turn, until @stop_at returns true. */
static bool walk(bool (*stop_at)(const char *name), const char *name)
{
	for (const struct scenario *const *s = __start_check_scenarios; s < __stop_check_scenarios;
	     s++) {
		fit_written(*s);
		if (stop_at(name))
			return true;
	}
	for (const struct check_family *const *f = __start_check_families;
	     f < __stop_check_families; f++) {
		const struct check_start *starts = (*f)->starts;
		const struct check_size *sizes = (*f)->sizes;

		for (unsigned int i = 0; i < CHECK_MAX_STARTS && starts[i].name; i++) {
			for (unsigned int n = 0; n < CHECK_MAX_SIZES && sizes[n].name; n++) {
				if (generate(*f, fit_start(&starts[i]), &sizes[n]) && stop_at(name))
					return true;
			}
		}
	}
	return false;
}

static bool is_named(const char *name)
{
	return strcmp(entry.name, name) == 0;
}

const struct scenario *catalogue_find(const char *name)
{
	return walk(is_named, name) ? &entry : NULL;
}

static const char *entry_refusal(void)
{
	const char *refusal = entry.start && entry.start->refusal ? entry.start->refusal() : NULL;

	return refusal || !entry.subsystem->refusal ? refusal : entry.subsystem->refusal(&entry);
}

static void print_pool(const char *key, const struct op_pool *pool)
{
	json_open(key, '{');
	json_number("any", pool->any);
	json_open("of", '[');
	for (unsigned int i = 0; pool->any && i < CHECK_MAX_POOL && pool->of[i]; i++)
		json_string(NULL, pool->of[i]->name);
	json_close(']');
	json_close('}');
}

static void print_refused(const struct check_op *const *ops)
{
	for (unsigned int i = 0; i < CHECK_MAX_POOL && ops[i]; i++) {
		if (refusal_of(ops[i]))
			json_string(ops[i]->name, refusal_of(ops[i]));
	}
}

static bool print_entry(const char *unused)
{
	static const char *const tiers[] = { "quick", "tour", "deep" };

	json_open(NULL, '{');
	json_string("name", entry.name);
	json_string("about", entry.about);
	json_string("tier", tiers[entry.tier]);
	json_string("model", entry.subsystem->model);
	json_string("refusal", entry_refusal() ?: "");
	json_number("cpus", entry.cpus);
	json_number("spare_cpus", entry.spare_cpus);
	json_number("tasks", entry.tasks);
	json_bool("weak", entry.weak);
	json_bool("serial", entry.serial);
	json_bool("generated", entry.start);
	json_open("ops", '[');
	for (unsigned int i = 0; i < CHECK_MAX_OPS && entry.ops[i].op; i++) {
		json_open(NULL, '{');
		json_string("name", entry.ops[i].op->name);
		json_number("times", entry.ops[i].times);
		json_close('}');
	}
	json_close(']');
	print_pool("opening", &entry.pools[PHASE_OPENING]);
	print_pool("race", &entry.pools[PHASE_RACE]);
	print_pool("closing", &entry.pools[PHASE_CLOSING]);
	json_open("refused_ops", '{');
	if (entry_family) {
		print_refused(entry_family->ops);
		print_refused(entry_family->closing);
	}
	json_close('}');
	json_close('}');
	return false;
}

void catalogue_print(void)
{
	json_open(NULL, '[');
	walk(print_entry, NULL);
	json_close(']');
}
