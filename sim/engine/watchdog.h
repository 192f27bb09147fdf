/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SCHEDLAB_WATCHDOG_H
#define SCHEDLAB_WATCHDOG_H

/*
 * A machine runs code that the user has just edited. From here on, if it crashes or
 * hangs, the engine's last message is "fault", which says which machine and where.
 */
void watchdog_start(void);

#endif /* SCHEDLAB_WATCHDOG_H */
