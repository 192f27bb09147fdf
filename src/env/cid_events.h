/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_CID_EVENTS_H
#define _ENV_CID_EVENTS_H

/* The first three happen in the new code, the others in the baseline. */
#define CID_EVENTS(X)                            \
	X(CID_TO_CPU, "to_cpu_mode")             \
	X(CID_TO_TASK, "to_task_mode")           \
	X(CID_DEFERRED, "deferred_mode_changes") \
	X(CID_SCAN, "compaction_scans")          \
	X(CID_REMOTE_CLEAR, "remote_clears")     \
	X(CID_STEAL, "migration_steals")

#define CID_FEATURES(X)                                                                       \
	X(CID_CONVERGE, "cid-converge", "trade a high ID for a low one at sched-in")          \
	X(CID_KEEP_TRANSIT, "cid-keep-transit", "keep a borrowed ID once the walk has ended") \
	X(CID_HYSTERESIS, "cid-hysteresis", "stay in CPU mode until well below the threshold")

#endif /* _ENV_CID_EVENTS_H */
