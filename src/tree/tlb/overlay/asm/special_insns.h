/* SPDX-License-Identifier: GPL-2.0-only */
/* CR3 is the model's. */
#ifndef _TREE_ASM_SPECIAL_INSNS_H
#define _TREE_ASM_SPECIAL_INSNS_H

#include <instructions.h>

void tree_write_cr3(unsigned long value);

#define __native_read_cr3 hw_read_cr3
#pragma push_macro("__native_read_cr3")
#undef __native_read_cr3
#define __native_read_cr3 SET_ASIDE(__native_read_cr3)

#define native_write_cr3 tree_write_cr3
#pragma push_macro("native_write_cr3")
#undef native_write_cr3
#define native_write_cr3 SET_ASIDE(native_write_cr3)

#include_next <asm/special_insns.h>

#endif /* _TREE_ASM_SPECIAL_INSNS_H */
