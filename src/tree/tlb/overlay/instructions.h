/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_INSTRUCTIONS_H
#define _TREE_INSTRUCTIONS_H

#include <tree/tlb_tree.h>

/*
 * Linux defines an instruction's wrapper in the same header as its callers, and those
 * should run as they are. So the first use of the name, which is the definition, gets
 * another name, and brings back the macro that was pushed for all later uses.
 */
#define __pragma(text)	_Pragma(#text)
#define SET_ASIDE(name) __pragma(pop_macro(#name)) unused_##name

#endif /* _TREE_INSTRUCTIONS_H */
