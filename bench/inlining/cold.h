/* SPDX-License-Identifier: GPL-2.0-only */
/* Two ways to make the branch predictor forget. A setup may be repeated, and returns an errno. */
#ifndef INLINING_COLD_H
#define INLINING_COLD_H

#include <stdbool.h>

/* Run THRASH_BRANCHES distinct taken branches. That empties the instruction cache too. */
int thrash_setup(void);
void thrash(void);

/*
 * Hand the CPU to a partner process and get it back. If the partner is
 * @isolated, Linux issues an IBPB on both switches, as it would for a task under
 * spectre_v2_user. The caller is pinned, and the partner inherits that.
 */
int partner_setup(bool isolated);
void partner_visit(void);

#endif /* INLINING_COLD_H */
