/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_ABSENT_TIMER_FIELDS_H
#define _ENV_ABSENT_TIMER_FIELDS_H

#define RQ_TIMER_FIELDS

#endif /* _ENV_ABSENT_TIMER_FIELDS_H */
