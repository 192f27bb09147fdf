/* SPDX-License-Identifier: GPL-2.0-only */
/* Read before each file, after Kbuild's own forced headers. */
#ifndef _TREE_FORCED_H
#define _TREE_FORCED_H

#include <linux/compiler_types.h>

#define LINUX_TREE 1

/* With a section for each function and variable, the linker drops what no scenario can reach. */
#undef __section
#define __section(name)

/* A story names the caller of a helper, which the debug information has only if it is inlined. */
#undef inline
#define inline inline __attribute__((__always_inline__)) __gnu_inline __maybe_unused
#undef CONFIG_UNINLINE_SPIN_UNLOCK
#define CONFIG_INLINE_SPIN_LOCK		     1
#define CONFIG_INLINE_SPIN_LOCK_BH	     1
#define CONFIG_INLINE_SPIN_LOCK_IRQ	     1
#define CONFIG_INLINE_SPIN_LOCK_IRQSAVE	     1
#define CONFIG_INLINE_SPIN_TRYLOCK	     1
#define CONFIG_INLINE_SPIN_TRYLOCK_BH	     1
#define CONFIG_INLINE_SPIN_UNLOCK_BH	     1
#define CONFIG_INLINE_SPIN_UNLOCK_IRQ	     1
#define CONFIG_INLINE_SPIN_UNLOCK_IRQRESTORE 1

/* Per-CPU data is reached by an offset here, and never through %gs. */
#undef CONFIG_USE_X86_SEG_SUPPORT
#undef CONFIG_CC_HAS_NAMED_AS

#endif /* _TREE_FORCED_H */
