/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The layer of the public timerqueue, which counts nothing. The queue's files
 * are compiled once more on it, under other names, so that a queue shares no
 * state with the machine or with other queues.
 */
#ifndef _API_PLAIN_LAYER_H
#define _API_PLAIN_LAYER_H

#define layer_event(event) ((void)0)

#define rb_insert_color		  plain_rb_insert_color
#define rb_erase		  plain_rb_erase
#define rb_next			  plain_rb_next
#define rb_erase_linked		  plain_rb_erase_linked
#define rb_swap_linked		  plain_rb_swap_linked
#define timerqueue_linked_add	  plain_timerqueue_linked_add
#define timerqueue_linked_requeue plain_timerqueue_linked_requeue

#endif /* _API_PLAIN_LAYER_H */
