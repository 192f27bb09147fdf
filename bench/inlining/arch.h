/* SPDX-License-Identifier: GPL-2.0-only */
/* What C and assembly agree on. */
#ifndef INLINING_ARCH_H
#define INLINING_ARCH_H

/* The last of a block's branches is indirect. */
#define THRASH_BLOCK_BRANCHES 8

/* The words that __switch_to_asm() leaves on a stack, and the places of two of them. */
#ifdef __x86_64__
#define FRAME_WORDS    7
#define FRAME_FUNCTION 5 /* %rbx, which ret_from_fork() calls */
#define FRAME_RETURN   6
#else
#define FRAME_WORDS    12
#define FRAME_FUNCTION 0 /* x19 */
#define FRAME_RETURN   11
#endif

#endif /* INLINING_ARCH_H */
