/* SPDX-License-Identifier: GPL-2.0-only */
/* The checker's layer, for the types that Linux uses it with. */
#ifndef _TREE_PRIMITIVES_H
#define _TREE_PRIMITIVES_H

#include <layer.h>

/* A file of arch/x86 may rely on a locked instruction being a full barrier. It defines this. */
#ifdef TREE_X86_ORDERING
#define TREE_RMW_ORDER(order) __ATOMIC_SEQ_CST
#else
#define TREE_RMW_ORDER(order) (order)
#endif

/* Through a union, as some of what is accessed is a struct, such as pte_t. */
#define __tree_word_of(p)                    \
	union {                              \
		typeof((void)0, *(p)) value; \
		unsigned long word;          \
	}
#define __tree_to_word(p, v)                            \
	({                                              \
		__tree_word_of(p) __in = { .word = 0 }; \
		__in.value = (v);                       \
		__in.word;                              \
	})
#define __tree_from_word(p, w) (((__tree_word_of(p)){ .word = (w) }).value)
#define __tree_access(call, order, p, word, expected) \
	__call(CALL_KIND(call, order, sizeof(*(p))), p, word, expected)

#define tree_load(p, order)	({ __tree_from_word(p, __tree_access(CALL_LOAD, order, p, 0, 0)); })
#define tree_store(p, v, order) ((void)__tree_access(CALL_STORE, order, p, __tree_to_word(p, v), 0))
#define tree_rmw(call, p, v, order)                                               \
	({                                                                        \
		__tree_from_word(p, __tree_access(call, TREE_RMW_ORDER(order), p, \
						  __tree_to_word(p, v), 0));      \
	})
#define tree_cmpxchg(p, old, new, order)                                                    \
	({                                                                                  \
		__tree_from_word(p, __tree_access(CALL_CMPXCHG, TREE_RMW_ORDER(order), p,   \
						  __tree_to_word(p, (typeof(*(p)))(new)),   \
						  __tree_to_word(p, (typeof(*(p)))(old)))); \
	})

/* A rule that only a debug kernel checks. */
#define tree_debug_check(invariant, cond)                                                       \
	do {                                                                                    \
		if (!(cond))                                                                    \
			env_violation(invariant, "%s:%d: %s does not hold", __FILE__, __LINE__, \
				      #cond);                                                   \
	} while (0)

bool tree_cannot_migrate(void);
bool tree_may_sleep(void);

#endif /* _TREE_PRIMITIVES_H */
