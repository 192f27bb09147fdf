/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The layer of the public timerqueue, which counts nothing. The queue's files
 * are compiled once more on it, under other names, so that a queue shares no
 * state with the machine or with other queues.
 */
#ifndef _API_PLAIN_LAYER_H
#define _API_PLAIN_LAYER_H

#define layer_event(event) ((void)0)

#define rb_insert_color		    plain_rb_insert_color
#define rb_erase		    plain_rb_erase
#define rb_replace_node		    plain_rb_replace_node
#define rb_next			    plain_rb_next
#define __timerqueue_linked_insert  plain_timerqueue_linked_insert
#define __timerqueue_linked_unindex plain_timerqueue_linked_unindex
#define __timerqueue_linked_modify  plain_timerqueue_linked_modify
#define timerqueue_linked_next	    plain_timerqueue_linked_next

#endif /* _API_PLAIN_LAYER_H */
