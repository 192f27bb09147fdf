/* SPDX-License-Identifier: GPL-2.0-only */
/* The field prev_state, whose numbers and letters have changed meaning between kernels. */
#ifndef SCHEDLAB_TASK_STATE_H
#define SCHEDLAB_TASK_STATE_H

#include "scan.h"

/* Read letters or a number as the state of the task @tid, and learn from it in @scan->dialect. */
enum trace_task_state scan_task_state(struct scan *scan, int32_t tid);

#endif /* SCHEDLAB_TASK_STATE_H */
