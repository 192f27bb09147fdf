/* SPDX-License-Identifier: GPL-2.0-only */
/* Without x86's traps, a warning is a call of warn_slowpath_fmt(). */
#ifndef _TREE_ASM_BUG_H
#define _TREE_ASM_BUG_H

#include <linux/instrumentation.h>
#include <linux/objtool.h>
#include <linux/stringify.h>

#include <primitives.h>

#define HAVE_ARCH_BUG
#define BUG() env_fatal("BUG", __FILE__ ":" __stringify(__LINE__))

#include <asm-generic/bug.h>

/* The first one ends a run, so no flag need be kept in the state. */
#undef WARN_ON_ONCE
#undef WARN_ONCE
#define WARN_ON_ONCE(cond) WARN(cond, "%s", #cond)
#define WARN_ONCE	   WARN

#endif /* _TREE_ASM_BUG_H */
