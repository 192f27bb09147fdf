/* SPDX-License-Identifier: GPL-2.0-only */
/* The queue's peers in this build, for the catalog. Arms.cmake says what it found. */
#ifndef SCHEDLAB_BENCH_QUEUE_ARMS_H
#define SCHEDLAB_BENCH_QUEUE_ARMS_H

/* clang-format off */
#ifdef QUEUE_HAS_LINUX
#define QUEUE_BASELINE_PEER { "linux-6.12", "queue-linux" },
#define QUEUE_BASELINE_NOTE                                                                    \
	"linux-6.12 is that kernel's own lib/timerqueue.c and lib/rbtree.c, and the linked "   \
	"queues run on the same lib/rbtree.c."
#else
#define QUEUE_BASELINE_PEER { "model-6.12", "queue-model" },
#define QUEUE_BASELINE_NOTE                                                                    \
	"linux-6.12 is skipped, as linux-source-6.12 is not installed. model-6.12 is "         \
	"schedlab's model of it, and runs on schedlab's red-black core, as the linked queues do."
#endif

#ifdef QUEUE_HAS_BOOST
#define QUEUE_BOOST_PEER { "boost-intrusive", "queue-boost" },
#define QUEUE_BOOST_NOTE ""
#else
#define QUEUE_BOOST_PEER
#define QUEUE_BOOST_NOTE " boost-intrusive is skipped, as libboost-dev is not installed."
#endif

#define QUEUE_PEERS                                                                            \
	QUEUE_BASELINE_PEER { "linked-upstream", "queue-upstream" },                           \
	QUEUE_BOOST_PEER { "4-ary-heap", "queue-heap" }

#define QUEUE_NOTE                                                                             \
	"timerqueue: " QUEUE_BASELINE_NOTE QUEUE_BOOST_NOTE                                    \
	" The heap is there for scale: hrtimers cannot use one."
/* clang-format on */

#endif /* SCHEDLAB_BENCH_QUEUE_ARMS_H */
