/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sequence counters. The count is odd during a write, and a reader that saw it
 * change starts again. Writers exclude each other with a lock of their own. Each
 * write barrier here pairs with a read barrier on the reader's side.
 */
#ifndef _ENV_LINUX_SEQLOCK_H
#define _ENV_LINUX_SEQLOCK_H

#include <linux/atomic.h>

typedef struct seqcount {
	unsigned int sequence;
} seqcount_t;

/* Linux records the writers' lock only for lockdep and PREEMPT_RT. */
typedef seqcount_t seqcount_raw_spinlock_t;

#define seqcount_init(s)		    ((void)((s)->sequence = 0))
#define seqcount_raw_spinlock_init(s, lock) seqcount_init(s)

static __always_inline unsigned int read_seqcount_begin(const seqcount_t *s)
{
	unsigned int sequence;

	while ((sequence = smp_load_acquire(&s->sequence)) & 1)
		cpu_relax();
	return sequence;
}

/*
 * hrtimer_active() finds @s through a pointer, so the acquire orders that load
 * too. The checker's weak model does not chain the two, and needs to be told.
 */
static __always_inline unsigned int raw_read_seqcount_begin(const seqcount_t *s)
{
	unsigned int sequence = read_seqcount_begin(s);

	if (LAYER_DEBUG)
		smp_rmb();
	return sequence;
}

static __always_inline bool read_seqcount_retry(const seqcount_t *s, unsigned int start)
{
	smp_rmb();
	return unlikely(READ_ONCE(s->sequence) != start);
}

static __always_inline void write_seqcount_begin(seqcount_t *s)
{
	WRITE_ONCE(s->sequence, s->sequence + 1);
	smp_wmb();
}

static __always_inline void write_seqcount_end(seqcount_t *s)
{
	smp_wmb();
	WRITE_ONCE(s->sequence, s->sequence + 1);
}

/* A reader that sees a store from after this call also sees those from before it. */
static __always_inline void raw_write_seqcount_barrier(seqcount_t *s)
{
	write_seqcount_begin(s);
	WRITE_ONCE(s->sequence, s->sequence + 1);
}

#endif /* _ENV_LINUX_SEQLOCK_H */
