// SPDX-License-Identifier: GPL-2.0-only
/*
 * No trace says which encoding its kernel has, and tools print one kernel's
 * numbers with another's letters. So letters are turned back into bits, and the
 * bits are judged by what the trace has shown so far:
 *
 *			runnable  asleep  exited   64	   128 alone  preempted
 *	before 4.14	0	  1	  64	   exited  never      1024 or above
 *	early 4.14	0	  1	  5, 6	   never   never      4096
 *	4.15 to 4.19	1	  2	  32, 64   exited  parked     256
 *	since then	0	  1	  16, 32   parked  idle	      256
 */
#include "task_state.h"

#define STATE_S		 1
#define STATE_D		 2
#define STATE_T		 4
#define STATE_TRACED	 8
#define STATE_EXIT_DEAD	 16
#define STATE_ZOMBIE	 32
#define STATE_AMBIGUOUS	 64
#define STATE_IDLE	 128
#define STATE_PREEMPTED	 256
#define STATE_OLD_PARKED 512

static uint64_t bit_of_letter(char letter, struct dialect *dialect)
{
	switch (letter) {
	case 'R':
		return 0;
	case 'S':
		return STATE_S;
	case 'D':
		return STATE_D;
	case 'T':
		return STATE_T;
	case 't':
		return STATE_TRACED;
	case 'X':
	case 'Z':
		return STATE_ZOMBIE;
	case 'x':
		return dialect->reworded ? STATE_AMBIGUOUS : STATE_ZOMBIE;
	case 'P':
		dialect->parks_as_64 = true;
		return STATE_AMBIGUOUS;
	case 'I':
	case 'W':
		return STATE_IDLE;
	default:
		return STATE_OLD_PARKED;
	}
}

static uint64_t scan_letters(struct scan *scan)
{
	uint64_t bits = 0;

	do {
		if (!is_letter(*scan->pos)) {
			scan_fail(scan, SCAN_MALFORMED, "prev_state", scan->pos);
			break;
		}
		bits |= bit_of_letter(*scan->pos++, scan->dialect);
	} while (scan_accept(scan, "|"));
	/* Old kernels print "S+" for a task that was preempted on its way to sleep. */
	return scan_accept(scan, "+") ? STATE_PREEMPTED : bits;
}

static bool has_exited(uint64_t bits, const struct dialect *dialect)
{
	if (bits & STATE_AMBIGUOUS)
		return dialect->shifted_states || !dialect->parks_as_64;
	if (bits & STATE_EXIT_DEAD)
		return !dialect->shifted_states;
	return (bits & STATE_ZOMBIE) || bits == (STATE_S | STATE_T) || bits == (STATE_D | STATE_T);
}

enum trace_task_state scan_task_state(struct scan *scan, int32_t tid)
{
	struct dialect *dialect = scan->dialect;
	uint64_t bits = is_digit(*scan->pos) ? (uint64_t)scan_number(scan, "prev_state", 0,
								     INT64_MAX, SCAN_OUT_OF_RANGE) :
					       scan_letters(scan);

	/* The idle task is always runnable. */
	if (!tid && bits <= STATE_S)
		dialect->shifted_states = bits == STATE_S;
	if (bits == STATE_IDLE || bits == STATE_EXIT_DEAD)
		dialect->parks_as_64 = true;

	if (!bits || (bits == STATE_S && dialect->shifted_states))
		return TRACE_TASK_RUNNABLE;
	if (bits >= STATE_PREEMPTED && bits != STATE_OLD_PARKED && !(bits & (bits - 1)))
		return TRACE_TASK_PREEMPTED;
	return has_exited(bits, dialect) ? TRACE_TASK_DEAD : TRACE_TASK_BLOCKED;
}
