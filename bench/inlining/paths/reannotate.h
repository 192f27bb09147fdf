/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives the arm's annotation to every inline function that is defined from here
 * on, so that the code of src/ takes part unchanged. The environment comes
 * first: it stands for primitives that a kernel inlines in any case.
 */
#ifndef INLINING_REANNOTATE_H
#define INLINING_REANNOTATE_H

#define inline __inline__ __attribute__((__always_inline__))

#include <linux/bug.h>
#include <linux/irq_work.h>
#include <linux/ktime.h>
#include <linux/mutex.h>
#include <linux/rbtree.h>
#include <linux/rcupdate.h>
#include <linux/seqlock.h>

#include <env.h>
#include <mm_cid_internal.h>

#include "../state.h"
#include "annotations.h"

#undef inline
#undef __always_inline
#if defined(ARM_OUT_OF_LINE) || defined(ARM_ALWAYS)
#define inline __subject
#endif
#define __always_inline inline

#endif /* INLINING_REANNOTATE_H */
