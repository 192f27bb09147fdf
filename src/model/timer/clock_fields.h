/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _CLOCK_CLOCK_FIELDS_H
#define _CLOCK_CLOCK_FIELDS_H

#include <linux/clocksource_coupled.h>

/*
 * @cs_id:	  the source's id if it is coupled, otherwise CSID_GENERIC
 * @cs_ns_to_cyc: valid only with such an id
 * @read_inlined: stands for a static key, so the sequence count does not cover it
 */
#define TIMEKEEPER_FIELDS           \
	enum clocksource_ids cs_id; \
	bool read_inlined;          \
	struct coupled_factors cs_ns_to_cyc;

#endif /* _CLOCK_CLOCK_FIELDS_H */
