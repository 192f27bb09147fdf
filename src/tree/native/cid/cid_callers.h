/* SPDX-License-Identifier: GPL-2.0-only */
/* The checker's adapter for MM CID. No loop runs an exec, so no known bug needs a way round. */
#ifndef _TREE_NATIVE_CID_CALLERS_H
#define _TREE_NATIVE_CID_CALLERS_H

#define known_bugs_exec_begins()       ((void)0)
#define known_bugs_after_init_cid(mm)  ((void)0)
#define known_bugs_before_join(failed) ((void)0)
#define known_bugs_after_join()	       ((void)0)
#define known_bugs_picked	       NULL
#define known_bugs_switched	       NULL
#define known_bugs_mutex_taken	       NULL
#define known_bugs_mutex_releasing     NULL

#include "../../cid/adapter.c"

#endif /* _TREE_NATIVE_CID_CALLERS_H */
