/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A replay's operations in a scratch file, so that the new code can run them again
 * with other mechanisms off, even if they came from a pipe. Only the process that
 * wrote a log reads it. ferror() tells whether all of it was written.
 */
#ifndef SCHEDLAB_OP_LOG_H
#define SCHEDLAB_OP_LOG_H

#include "replay.h"

void op_log_write_boot(FILE *file, uint32_t nr_cpus);
void op_log_write_op(FILE *file, const struct op *op);
void op_log_write_halt(FILE *file, int64_t time);

/* Fill @counts. Returns false if the log cannot be read, or the machine fails. */
bool op_log_replay(FILE *file, uint64_t features_off, struct replay_counts *counts);

#endif /* SCHEDLAB_OP_LOG_H */
