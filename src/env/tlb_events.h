/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_TLB_EVENTS_H
#define _ENV_TLB_EVENTS_H

#define TLB_EVENTS(X)                                    \
	X(TLB_SHOOTDOWN, "shootdowns")                   \
	X(TLB_IPI, "ipis")                               \
	X(TLB_SKIP_LAZY, "skipped_lazy")                 \
	X(TLB_SKIP_PREEMPTED, "skipped_preempted_vcpus") \
	X(TLB_LOCAL_FULL, "local_full_flushes")          \
	X(TLB_LOCAL_PARTIAL, "local_partial_flushes")    \
	X(TLB_REMOTE_FULL, "remote_full_flushes")        \
	X(TLB_REMOTE_PARTIAL, "remote_partial_flushes")  \
	X(TLB_SWITCH_FULL, "switch_full_flushes")        \
	X(TLB_SWITCH_KEPT, "switches_without_flush")     \
	X(TLB_KERNEL_FULL, "kernel_full_flushes")        \
	X(TLB_KERNEL_PARTIAL, "kernel_partial_flushes")  \
	X(TLB_WAIT, "waits")                             \
	X(TLB_WAIT_PINNED, "waits_preempt_off")

#define TLB_FEATURES(X)                                                                    \
	X(TLB_PREEMPTIBLE_WAIT, "preemptible-wait", "wait for a flush with preemption on") \
	X(TLB_STACK_DESCRIPTOR, "stack-descriptor", "keep a flush's descriptor on the stack")

#endif /* _ENV_TLB_EVENTS_H */
