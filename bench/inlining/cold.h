/* SPDX-License-Identifier: GPL-2.0-only */
/* Two ways to make the branch predictor forget. A setup returns false and sets errno on failure. */
#ifndef INLINING_COLD_H
#define INLINING_COLD_H

#include <stdbool.h>

/* Run @branches distinct taken branches. That empties the instruction cache too. */
bool thrash_setup(unsigned int branches);
void thrash(void);

/*
 * Hand the CPU to a partner process and get it back. If the partner is
 * @isolated, Linux issues an IBPB on both switches, as it would for a task under
 * spectre_v2_user. The caller is pinned, and the partner inherits that.
 */
bool partner_start(bool isolated);
void partner_visit(void);
void partner_stop(void);

#endif /* INLINING_COLD_H */
