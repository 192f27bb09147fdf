/* SPDX-License-Identifier: GPL-2.0-only */
/* The command that runs while the machine is recorded. */
#ifndef SCHEDLAB_RECORD_COMMAND_H
#define SCHEDLAB_RECORD_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether sudo made this process root, and if so for whom. */
bool sudo_user(uid_t *uid, gid_t *gid);

/*
 * From here on, the signals that ask a process to end are kept pending, so that
 * the recorder always gets to clean up.
 */
void command_hold_signals(void);

/*
 * Run @argv to its end with its stdout on @output; under sudo, as the user who
 * called that. It gets the signals that are held. Returns its exit code as a
 * shell would, or -1 and errno if it could not be started.
 */
int command_run(char **argv, int output);

#endif /* SCHEDLAB_RECORD_COMMAND_H */
