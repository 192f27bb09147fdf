// SPDX-License-Identifier: GPL-2.0-only
/* RCU from liburcu's bulletproof flavour, which registers threads by itself. */
#include <urcu/urcu-bp.h>

#include <layer.h>

void layer_rcu_read_lock(void)
{
	urcu_bp_read_lock();
}

void layer_rcu_read_unlock(void)
{
	urcu_bp_read_unlock();
}

void layer_free_rcu(void *ptr)
{
	urcu_bp_synchronize_rcu();
	layer_free(ptr);
}
