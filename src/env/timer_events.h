/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_TIMER_EVENTS_H
#define _ENV_TIMER_EVENTS_H

#define TIMER_EVENTS(X) X(TREE_INSERT, "tree_inserts") X(TREE_ERASE, "tree_erases")

#define TIMER_FEATURES(X)

#endif /* _ENV_TIMER_EVENTS_H */
