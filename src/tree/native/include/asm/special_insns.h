/* SPDX-License-Identifier: GPL-2.0-only */
/* CR3 is a variable. No assembler macro can tell a move to it from any other. */
#ifndef _TREE_NATIVE_ASM_SPECIAL_INSNS_H
#define _TREE_NATIVE_ASM_SPECIAL_INSNS_H

#include_next <asm/special_insns.h>

#include <linux/percpu-defs.h>

DECLARE_PER_CPU(unsigned long, native_cr3);

#define __native_read_cr3() this_cpu_read(native_cr3)
#define native_write_cr3(x) this_cpu_write(native_cr3, (x) & ~BIT_ULL(63))
#define __read_cr3()	    __native_read_cr3()
#define write_cr3(x)	    native_write_cr3(x)

#endif /* _TREE_NATIVE_ASM_SPECIAL_INSNS_H */
