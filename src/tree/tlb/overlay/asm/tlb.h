/* SPDX-License-Identifier: GPL-2.0-only */
/* INVLPG, INVLPGB and TLBSYNC are the model's. */
#ifndef _TREE_ASM_TLB_H
#define _TREE_ASM_TLB_H

#include <instructions.h>

#define invlpg hw_invlpg
#pragma push_macro("invlpg")
#undef invlpg
#define invlpg SET_ASIDE(invlpg)

#define __invlpgb hw_invlpgb
#pragma push_macro("__invlpgb")
#undef __invlpgb
#define __invlpgb SET_ASIDE(__invlpgb)

#define __tlbsync hw_tlbsync
#pragma push_macro("__tlbsync")
#undef __tlbsync
#define __tlbsync SET_ASIDE(__tlbsync)

#include_next <asm/tlb.h>

#endif /* _TREE_ASM_TLB_H */
