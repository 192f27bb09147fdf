/* SPDX-License-Identifier: GPL-2.0-only */
/* Operations that only a Linux tree has. */
#ifndef _CHECK_TLB_TREE_OPS_H
#define _CHECK_TLB_TREE_OPS_H

#include <tlb_model.h>

extern const struct check_op op_use_global_asid, op_write_out, op_restrict, op_run_user_code,
	op_nmi;

/* These load a temporary mm: with interrupts off, and with them on. */
extern const struct check_op op_patch_text, op_call_firmware;

extern const struct check_op op_call, op_poll_calls;

/* Refusals. */
const char *needs_global_asid(void);
const char *needs_temporary_mm(void);

#endif /* _CHECK_TLB_TREE_OPS_H */
