/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the tools count and what they can switch off. This header has no kernel
 * names in it, so that code outside a module can include it.
 */
#ifndef _ENV_EVENTS_H
#define _ENV_EVENTS_H

#include "cid_events.h"
#include "timer_events.h"
#include "tlb_events.h"

/* X(NAME, "key"): the simulator counts it, and the checker notes that it was reached. */
#define ENV_EVENTS(X) CID_EVENTS(X) TIMER_EVENTS(X) TLB_EVENTS(X)

/* X(NAME, "name for --without", "what it does") */
#define ENV_FEATURES(X) CID_FEATURES(X) TIMER_FEATURES(X) TLB_FEATURES(X)

#define ENV_EVENT_ENUM(name, key)	  EV_##name,
#define ENV_FEATURE_ENUM(name, key, help) FEAT_##name,

enum env_event {
	ENV_EVENTS(ENV_EVENT_ENUM) NR_ENV_EVENTS
};
enum env_feature {
	ENV_FEATURES(ENV_FEATURE_ENUM) NR_ENV_FEATURES
};

enum env_account {
	ACCOUNT_NONE,
	ACCOUNT_CID_SWITCH, /* inside the context switch */
	ACCOUNT_CID_UPKEEP, /* migration, fork, exec, exit, affinity, deferred work */
	NR_ENV_ACCOUNTS,
};

struct env_costs {
	unsigned long long atomics; /* read-modify-write, lock acquisitions included */
	unsigned long long barriers; /* smp_mb() */
	unsigned long long locks;
	unsigned long long line_transfers;
};

struct env_counters {
	unsigned long long events[NR_ENV_EVENTS];
	struct env_costs costs[NR_ENV_ACCOUNTS];
};

#endif /* _ENV_EVENTS_H */
