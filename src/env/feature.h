/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_FEATURE_H
#define _ENV_FEATURE_H

#include <linux/compiler.h>

#include <events.h>

extern u64 env_features_off;

/* Like sched_feat(). A constant wherever speed is measured. */
#define env_feat(name) (!LAYER_FEATURES_VARY || !(env_features_off & (1ULL << FEAT_##name)))

#define env_event(name) layer_event(EV_##name)

#endif /* _ENV_FEATURE_H */
