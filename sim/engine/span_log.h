/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every span of a timeline, as lines of four fields with a space between them:
 *
 *	cpu:CPU				START	LENGTH	WHO
 *	id:PROCESS:VARIANT:ID		START	LENGTH	WHO
 *	mode:PROCESS:VARIANT		START	LENGTH	-
 *	armed:VARIANT:CPU		TIME	AHEAD	-
 *	boot:CPUS			-	-	-
 *	end:PROCESS			-	-	WHO
 *
 * Times are microseconds with three decimals. WHO is "c" and a CPU, or "t", a task's
 * id, a space and its name. The log is read when the replay has ended, since only
 * then is it known which counts are withheld.
 */
#ifndef SCHEDLAB_SPAN_LOG_H
#define SCHEDLAB_SPAN_LOG_H

#include "timeline.h"

void span_log_cpus(FILE *log, uint32_t nr_cpus);
void span_log_span(FILE *log, const struct span *span);
void span_log_armed(FILE *log, enum replay_variant variant, uint32_t cpu, int64_t time,
		    int64_t ahead_ns);
void span_log_process_ends(FILE *log, const struct timeline_process *process);

#endif /* SCHEDLAB_SPAN_LOG_H */
