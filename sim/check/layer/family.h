/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Generated scenarios. A family lists its operations, its starting states and
 * its sizes once, and gives a scenario for each state at each size:
 *
 *	SUBSYSTEM/SIZE/STATE/CPUS-MEMORY, such as cid/pairs/cpu-mode/3-weak
 *
 * All the operations draw on one budget. With a budget of two, one search thus
 * holds every pair of them, each with itself too, on any CPUs and in any overlap.
 */
#ifndef _CHECK_LAYER_FAMILY_H
#define _CHECK_LAYER_FAMILY_H

#include <scenario.h>

#define CHECK_MAX_STARTS 32
#define CHECK_MAX_SIZES	 16
#define CHECK_MAX_BESIDE 8

/**
 * struct check_start - A starting state
 * @name:	Part of its scenarios' names, and unique in the subsystem
 * @about:	One line
 * @setup:	As in struct scenario. It serves every size.
 * @tasks:	Added to the size's
 * @possible_cpus: The machine has at least this many. Those beyond the size's are spare.
 * @without:	As in struct scenario. It does not apply to a Linux tree.
 * @beside:	Added to the size's
 * @covers:	What the search must reach at every size
 * @refusal:	Optional: why the adapter cannot serve it, or NULL if it can
 * @on_linux:	Optional: for a Linux tree, its @setup, @tasks and @possible_cpus count if set
 */
struct check_start {
	const char *name;
	const char *about;
	void (*setup)(void);
	unsigned int tasks;
	unsigned int possible_cpus;
	u64 without;
	struct op_budget beside[CHECK_MAX_BESIDE];
	const char *covers[CHECK_MAX_COVERS];
	const char *(*refusal)(void);
	const struct check_start *on_linux;
};

#define START_ON_LINUX(...) .on_linux = (&(const struct check_start){ __VA_ARGS__ })

/**
 * struct check_size - How far to search from each starting state
 * @name:	Part of its scenarios' names
 * @tier:	As in struct scenario, like @cpus, @tasks, @weak and @serial
 * @opening:	How many of the family's operations may run first, one at a time
 * @any:	How many of them may then run at once
 * @beside:	Operations with budgets of their own, which they spend first
 * @closing:	How many of the family's closing operations may follow
 */
struct check_size {
	const char *name;
	enum check_tier tier;
	unsigned int cpus;
	unsigned int tasks;
	bool weak;
	bool serial;
	unsigned int opening;
	unsigned int any;
	struct op_budget beside[CHECK_MAX_BESIDE];
	unsigned int closing;
};

#define PAIRS	.name = "pairs", .any = 2
#define TRIPLES .name = "triples", .any = 3, .tier = TIER_DEEP

/**
 * struct check_family - Operations that can meet, and the states in which they do
 * @name:	The subsystem's. It may have several families.
 * @subsystem:	As in struct scenario
 * @ops:	One that is never possible from some state does no harm there
 * @closing:	What lets damage show that a state at rest hides, such as a use of every page
 * @starts:	The starting states
 * @sizes:	The sizes
 * @fit:	Optional: changes one scenario, say its tier. Returns false if there is to be none.
 */
struct check_family {
	const char *name;
	const struct check_subsystem *subsystem;
	const struct check_op *ops[CHECK_MAX_POOL];
	const struct check_op *closing[CHECK_MAX_POOL];
	struct check_start starts[CHECK_MAX_STARTS];
	struct check_size sizes[CHECK_MAX_SIZES];
	bool (*fit)(struct scenario *scenario, const struct check_size *size);
};

#define CHECK_FAMILY(id)                                                \
	static const struct check_family id;                            \
	static const struct check_family *const id##_entry              \
		__attribute__((used, section("check_families"))) = &id; \
	static const struct check_family id

#endif /* _CHECK_LAYER_FAMILY_H */
