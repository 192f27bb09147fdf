/* SPDX-License-Identifier: GPL-2.0-only */
/* The operations on per-CPU variables, through raw_cpu_ptr() and not through %gs. */
#ifndef _TREE_PERCPU_OPS_H
#define _TREE_PERCPU_OPS_H

/* Linux picks an operation by the variable's size. Here one serves all sizes. */
#undef __pcpu_size_call
#undef __pcpu_size_call_return
#undef __pcpu_size_call_return2
#undef __pcpu_size_call_return_bool
#define __pcpu_size_call(stem, ...)		__tree_##stem(__VA_ARGS__)
#define __pcpu_size_call_return(stem, ...)	__tree_##stem(__VA_ARGS__)
#define __pcpu_size_call_return2(stem, ...)	__tree_##stem(__VA_ARGS__)
#define __pcpu_size_call_return_bool(stem, ...) __tree_##stem(__VA_ARGS__)

#define __tree_raw_cpu_read_		raw_cpu_generic_read
#define __tree_raw_cpu_write_(var, val) raw_cpu_generic_to_op(var, val, =)
#define __tree_raw_cpu_add_(var, val)	raw_cpu_generic_to_op(var, val, +=)
#define __tree_raw_cpu_and_(var, val)	raw_cpu_generic_to_op(var, val, &=)
#define __tree_raw_cpu_or_(var, val)	raw_cpu_generic_to_op(var, val, |=)
#define __tree_raw_cpu_add_return_	raw_cpu_generic_add_return
#define __tree_raw_cpu_xchg_		raw_cpu_generic_xchg
#define __tree_raw_cpu_cmpxchg_		raw_cpu_generic_cmpxchg
#define __tree_raw_cpu_try_cmpxchg_	raw_cpu_generic_try_cmpxchg

/* Each is one instruction in a kernel: no migration or interrupt comes in the middle. */
#define __tree_this_cpu_read_(var)                                        \
	({                                                                \
		layer_pin(1);                                             \
		__auto_type __pinned = __READ_ONCE(*raw_cpu_ptr(&(var))); \
		layer_pin(-1);                                            \
		__pinned;                                                 \
	})
#define __tree_this_cpu_write_(var, val)                      \
	({                                                    \
		typeof((void)0, (var)) __pinned = (val);      \
		layer_pin(1);                                 \
		__WRITE_ONCE(*raw_cpu_ptr(&(var)), __pinned); \
		layer_pin(-1);                                \
	})
#define __tree_undisturbed(expression)                   \
	({                                               \
		bool __were_off = layer_irqs_disabled(); \
		layer_set_irqs_disabled(true);           \
		__auto_type __result = (expression);     \
		layer_set_irqs_disabled(__were_off);     \
		__result;                                \
	})
#define __tree_this_cpu_add_(var, val) __tree_undisturbed(*raw_cpu_ptr(&(var)) += (val))
#define __tree_this_cpu_and_(var, val) __tree_undisturbed(*raw_cpu_ptr(&(var)) &= (val))
#define __tree_this_cpu_or_(var, val)  __tree_undisturbed(*raw_cpu_ptr(&(var)) |= (val))
#define __tree_this_cpu_add_return_    __tree_this_cpu_add_
#define __tree_this_cpu_xchg_(...)     __tree_undisturbed(raw_cpu_generic_xchg(__VA_ARGS__))
#define __tree_this_cpu_cmpxchg_(...)  __tree_undisturbed(raw_cpu_generic_cmpxchg(__VA_ARGS__))
#define __tree_this_cpu_try_cmpxchg_(...) \
	__tree_undisturbed(raw_cpu_generic_try_cmpxchg(__VA_ARGS__))

#undef this_cpu_read_stable
#define this_cpu_read_stable this_cpu_read

#endif /* _TREE_PERCPU_OPS_H */
