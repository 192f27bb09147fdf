/* SPDX-License-Identifier: GPL-2.0-only */
/* Scenarios in which each CPU runs one function, once. */
#ifndef _TEST_CHECK_THREADS_H
#define _TEST_CHECK_THREADS_H

#include <env.h>
#include <tasks.h>

/* A harness's own accesses must not be steps of the search. */
#define __unhooked noinline __attribute__((no_sanitize_thread))

typedef void (*thread_fn)(void);

extern const struct check_op op_thread;

void threads_boot(const thread_fn *threads);

#define THREADS(id, label, rules, prepare, ...)                  \
	static const thread_fn id##_threads[] = { __VA_ARGS__ }; \
	static void id##_setup(void)                             \
	{                                                        \
		threads_boot(id##_threads);                      \
		prepare;                                         \
	}                                                        \
	CHECK_SCENARIO(id##_scenario) = {                        \
		.name = label,                                   \
		.about = "",                                     \
		.subsystem = rules,                              \
		.cpus = ARRAY_SIZE(id##_threads),                \
		.setup = id##_setup,                             \
		.ops = { { &op_thread, 0 } },                    \
	}

extern const struct check_op *const no_kernel_ops[];

/* The start of a struct check_subsystem. */
#define THREAD_RULES .kernel_ops = no_kernel_ops, .model = ""

#endif /* _TEST_CHECK_THREADS_H */
