/* SPDX-License-Identifier: GPL-2.0-only */
/* Linux lets the compiler keep `current`, but here one function may go on as several tasks. */
#ifndef _TREE_NATIVE_ASM_CURRENT_H
#define _TREE_NATIVE_ASM_CURRENT_H

#include_next <asm/current.h>

#if HAVE_pcpu_hot
#define native_hot(name) pcpu_hot.name
#else
#define native_hot(name) name
#endif

#define get_current() ((struct task_struct *)raw_cpu_read_8(native_hot(current_task)))

#endif /* _TREE_NATIVE_ASM_CURRENT_H */
