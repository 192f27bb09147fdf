/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How the code under test, the environment and the validators report a broken
 * rule. Each layer decides what happens next.
 */
#ifndef _ENV_VIOLATION_H
#define _ENV_VIOLATION_H

/* Memory that was never written. The checker reports a read that finds nothing else. */
#define ENV_POISON 0x5b

struct env_violation {
	const char *invariant;
	char detail[256];
};

/* Report a broken rule. The checker ends the run; the other layers return. */
void env_violation(const char *invariant, const char *fmt, ...)
	__attribute__((format(printf, 2, 3)));

/* The first report since boot or since it was last cleared, or NULL. */
const struct env_violation *env_first_violation(void);
void env_clear_violation(void);

/*
 * Report something that nothing can return from, such as a deadlock, and call
 * the handler, which must not return. Without one the process aborts.
 */
void env_fatal(const char *invariant, const char *detail) __attribute__((noreturn));
void env_set_fatal_handler(void (*handler)(void));

#endif /* _ENV_VIOLATION_H */
