/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SCHEDLAB_WATCHDOG_H
#define SCHEDLAB_WATCHDOG_H

/*
 * A machine runs code that the user has just edited. From here on, if it crashes or
 * hangs, the last message on @fd is "fault", which says which machine and where.
 */
void watchdog_start(int fd);

#endif /* SCHEDLAB_WATCHDOG_H */
