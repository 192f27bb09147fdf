/* SPDX-License-Identifier: GPL-2.0-only */
/* Streams a timeline in the Trace Event Format, the JSON that Perfetto opens. */
#ifndef SCHEDLAB_PERFETTO_H
#define SCHEDLAB_PERFETTO_H

#include "timeline.h"

struct perfetto {
	FILE *out;
	uint64_t last_id; /* of a group or a track */
	uint32_t nr_cpus;
};

void perfetto_begin(struct perfetto *perfetto, FILE *out);
void perfetto_end(struct perfetto *perfetto);

void perfetto_cpus(struct perfetto *perfetto, uint32_t nr_cpus);
void perfetto_span(struct perfetto *perfetto, const struct span *span);
void perfetto_armed(struct perfetto *perfetto, enum replay_variant variant, uint32_t cpu,
		    int64_t time, int64_t ahead_ns);
void perfetto_process_ends(struct perfetto *perfetto, const struct timeline_process *process);

#endif /* SCHEDLAB_PERFETTO_H */
