/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the public machine share. */
#ifndef _API_API_H
#define _API_API_H

#include <errno.h>

#include <env.h>

#include <schedlab/machine.h>

/* Objects by their public number. One that is gone leaves NULL. */
struct handles {
	void **objects;
	int count, capacity;
};

struct api_timer;

struct schedlab_machine {
	struct handles tasks, timers;
	/* The timers that have run but are not yet reported, oldest first. */
	struct api_timer *expired, **expired_tail;
};

/* 0 if @machine is the live one and is sound, or else the error to return. */
int machine_check(const struct schedlab_machine *machine);

/* End a call: run what it has deferred. Returns @result, unless a rule was broken. */
int machine_finish(int result);

/* Make room first, so that adding cannot fail once the object exists. */
int handles_reserve(struct handles *handles);
int handles_add(struct handles *handles, void *object);
void *handles_find(const struct handles *handles, int number);

#endif /* _API_API_H */
