// SPDX-License-Identifier: GPL-2.0-only
/* RCU from liburcu's bulletproof flavour, which registers threads by itself. */
#include <urcu/urcu-bp.h>

#include <layer.h>

/* TSan cannot see into liburcu. This shows it that readers end before their grace period. */
static unsigned long readers_ended;

void layer_rcu_read_lock(void)
{
	urcu_bp_read_lock();
}

void layer_rcu_read_unlock(void)
{
	__atomic_add_fetch(&readers_ended, 1, __ATOMIC_RELEASE);
	urcu_bp_read_unlock();
}

void layer_free_rcu(void *ptr)
{
	urcu_bp_synchronize_rcu();
	(void)__atomic_load_n(&readers_ended, __ATOMIC_ACQUIRE);
	layer_free(ptr);
}
