/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_ABSENT_CID_FIELDS_H
#define _ENV_ABSENT_CID_FIELDS_H

#define MM_CID_FIELDS
#define TASK_CID_FIELDS

#endif /* _ENV_ABSENT_CID_FIELDS_H */
