/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _CHECK_TLB_RULES_H
#define _CHECK_TLB_RULES_H

#include <env.h>
#include <tlb_model.h>

/* Report to check_reach() the situations that this state shows. */
void tlb_note_reached(void);

void tlb_check_no_waste(void);
void tlb_check_no_waste_at_rest(void);

#endif /* _CHECK_TLB_RULES_H */
