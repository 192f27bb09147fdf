/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_ABSENT_TLB_FIELDS_H
#define _ENV_ABSENT_TLB_FIELDS_H

#define MM_TLB_FIELDS
#define TASK_TLB_FIELDS

#endif /* _ENV_ABSENT_TLB_FIELDS_H */
