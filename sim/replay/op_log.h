/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A replay's operations in a scratch file, so that the new code can run them again
 * with other mechanisms off, even if they came from a pipe. Only the process that
 * wrote a tape reads it. ferror() tells whether all of it was written.
 */
#ifndef SCHEDLAB_TAPE_H
#define SCHEDLAB_TAPE_H

#include "replay.h"

void tape_write_boot(FILE *tape, uint32_t nr_cpus);
void tape_write_op(FILE *tape, const struct op *op);
void tape_write_halt(FILE *tape, int64_t time);

/* Fill @counts. Returns false if the tape cannot be read, or the machine fails. */
bool tape_replay(FILE *tape, uint64_t features_off, struct replay_counts *counts);

#endif /* SCHEDLAB_TAPE_H */
