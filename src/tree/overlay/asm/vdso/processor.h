/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_ASM_VDSO_PROCESSOR_H
#define _TREE_ASM_VDSO_PROCESSOR_H

#include_next <asm/vdso/processor.h>

#include <primitives.h>

#define cpu_relax() layer_relax()

#endif /* _TREE_ASM_VDSO_PROCESSOR_H */
