/* SPDX-License-Identifier: GPL-2.0-only */
/* The descriptor without its alignment: on the stack, it shares lines with its neighbours. */
#ifndef SCHEDLAB_BENCH_UNALIGNED_FLUSH_TLB_INFO_H
#define SCHEDLAB_BENCH_UNALIGNED_FLUSH_TLB_INFO_H

#include <linux/cache.h>
#include <linux/compiler.h>

#pragma push_macro("__aligned")
#undef __aligned
#define __aligned(bytes)
#include_next <asm/flush_tlb_info.h>
#pragma pop_macro("__aligned")

_Static_assert(_Alignof(struct flush_tlb_info) == sizeof(long),
	       "this arm would be the aligned one");

#endif /* SCHEDLAB_BENCH_UNALIGNED_FLUSH_TLB_INFO_H */
