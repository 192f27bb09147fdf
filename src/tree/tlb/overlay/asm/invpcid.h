/* SPDX-License-Identifier: GPL-2.0-only */
/* INVPCID is the model's. */
#ifndef _TREE_ASM_INVPCID_H
#define _TREE_ASM_INVPCID_H

#include <instructions.h>

#define __invpcid hw_invpcid
#pragma push_macro("__invpcid")
#undef __invpcid
#define __invpcid SET_ASIDE(__invpcid)

#include_next <asm/invpcid.h>

#endif /* _TREE_ASM_INVPCID_H */
