/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Rules about what one operation may change. They hold only if nothing races
 * with it, so they are checked in serial scenarios.
 */
#ifndef _CHECK_CID_CID_EFFECTS_H
#define _CHECK_CID_CID_EFFECTS_H

#include <env.h>
#include <tasks.h>

/* Run @operation as the current task. Unless the mode changes, nobody else's ID does (STABLE). */
void cid_watch_own_op(void (*operation)(unsigned int arg), unsigned int arg);

/* model_switch_to(), and the next task gets the ID that it should (STABLE, COMPACT, SETTLED). */
void cid_watch_switch(unsigned int number);

#endif /* _CHECK_CID_CID_EFFECTS_H */
