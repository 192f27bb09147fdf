// SPDX-License-Identifier: GPL-2.0-only
/* The calls by which a program that embeds the model sets it up, at any time and with any value. */
#include <errno.h>

#include <families.h>
#include <tlb_common_hooks.h>

static enum op_chance can_act(unsigned int arg)
{
	return tlb_can_act();
}

static void prepare_csds(unsigned int arg)
{
	smpcfd_prepare_cpu(check_this_cpu());
}

static const struct check_op op_prepare_csds = {
	.name = "prepare csds",
	.kind = OP_TASK,
	.enabled = can_act,
	.run = prepare_csds,
};

/* Beside a flush, this is the bug csd-freed-under-waiter. */
static enum op_chance can_free_csds(unsigned int arg)
{
	return check_is_serial() && tlb_can_act();
}

static void free_csds(unsigned int arg)
{
	smpcfd_free_csds(check_this_cpu());
}

static const struct check_op op_free_csds = {
	.name = "free csds",
	.kind = OP_TASK,
	.enabled = can_free_csds,
	.run = free_csds,
};

static void ask_for_impossible_slots(unsigned int arg)
{
	unsigned int nr = check_choose(2) ? TLB_NR_DYN_ASIDS + 1 : 0;

	if (tlb_set_nr_asids(nr) != -EINVAL)
		env_violation("AS-ASKED", "a CPU is given %u ASID slots", nr);
}

static const struct check_op op_impossible_slots = {
	.name = "ask for impossible slots",
	.kind = OP_TASK,
	.enabled = can_act,
	.run = ask_for_impossible_slots,
};

START(embedded, .cpus = { "A", "a" }, .pages = 2)

CHECK_FAMILY(drivers) = {
	TLB_FAMILY,
	.ops = { &op_prepare_csds, &op_free_csds, &op_impossible_slots, &op_unmap, &op_switch },
	.starts = { { "embedded", "csds are allocated and freed between flushes", embedded } },
	.sizes = { { SEQUENCES(4), SC(2) } },
};
