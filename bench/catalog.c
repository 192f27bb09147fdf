// SPDX-License-Identifier: GPL-2.0-only
#include "catalog.h"
#include "queue/arms.h"

static const struct family queue = {
	.module = "queue",
	.peers = { QUEUE_PEERS },
	.note = QUEUE_NOTE,
};

static const struct family hrtimer = {
	.module = "hrtimer",
	.peers = { { BASELINE, "hrtimer-baseline" } },
	.note = "hrtimer: a counter read is the CPU's own instruction, but a device write is only "
		"a store, and an indirect call has no retpoline.",
};

static const struct family cid = {
	.module = "cid",
	.peers = { { BASELINE, "cid-baseline" } },
	.note = "cid: only the IDs' share of a switch, a fork or an exit. One thread plays all "
		"the CPUs, so no cache line changes hands. 6.12's periodic scan is left out.",
};

static const struct family tlb = {
	.module = "tlb",
	.peers = { { BASELINE, "tlb-baseline" }, { "unaligned-stack", "tlb-unaligned" } },
	.note = "tlb: the protocol between two threads, with no real IPI and no real invalidation.",
	.needs_partner = true,
};

const struct benchmark benchmarks[] = {
	{ "timerqueue/hrtick/8", &queue, "hrtick", 8 },
	{ "timerqueue/hrtick/64", &queue, "hrtick", 64 },
	{ "timerqueue/hrtick/1024", &queue, "hrtick", 1024 },
	{ "timerqueue/hrtick/65536", &queue, "hrtick", 65536 },
	{ "timerqueue/scatter/8", &queue, "scatter", 8 },
	{ "timerqueue/scatter/1024", &queue, "scatter", 1024 },
	{ "timerqueue/anywhere/1024", &queue, "anywhere", 1024 },
	{ "timerqueue/hold/8", &queue, "hold", 8 },
	{ "timerqueue/hold/64", &queue, "hold", 64 },
	{ "timerqueue/hold/1024", &queue, "hold", 1024 },
	{ "timerqueue/hold/65536", &queue, "hold", 65536 },
	{ "timerqueue/trace", &queue, "trace", 0 },
	{ "hrtimer/restart/hrtick", &hrtimer, "hrtick", 64 },
	{ "hrtimer/restart/first", &hrtimer, "first", 64 },
	{ "hrtimer/restart/behind", &hrtimer, "behind", 64 },
	{ "hrtimer/expiry-to-cycles", &hrtimer, "program", 0 },
	{ "hrtimer/clock-read", &hrtimer, "read", 0 },
	{ "cid/switch/task-mode/same-mm", &cid, "same-mm", 2 },
	{ "cid/switch/task-mode/other-mm", &cid, "other-mm", 2 },
	{ "cid/switch/task-mode/idle", &cid, "idle", 2 },
	{ "cid/switch/task-mode/migration", &cid, "migration", 2 },
	{ "cid/switch/cpu-mode/same-mm", &cid, "same-mm", 32 },
	{ "cid/switch/cpu-mode/other-mm", &cid, "other-mm", 32 },
	{ "cid/switch/cpu-mode/migration", &cid, "migration", 32 },
	{ "cid/churn/wave/8", &cid, "wave", 8 },
	{ "cid/churn/wave/64", &cid, "wave", 64 },
	{ "cid/churn/wave/512", &cid, "wave", 512 },
	{ "cid/churn/wave/4096", &cid, "wave", 4096 },
	{ "cid/churn/confined/8", &cid, "confined", 8 },
	{ "cid/churn/confined/64", &cid, "confined", 64 },
	{ "cid/churn/confined/512", &cid, "confined", 512 },
	{ "cid/churn/confined/4096", &cid, "confined", 4096 },
	{ "tlb/flush/page", &tlb, "page", 0 },
	{ "tlb/flush/mm", &tlb, "mm", 0 },
	{},
};

const char headline_filter[] = "^timerqueue/(hrtick|hold)/64$|^hrtimer/restart/hrtick|/same-mm$|"
			       "^cid/churn/wave/64$|^tlb/flush/page";
