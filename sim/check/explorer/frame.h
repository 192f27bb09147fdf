/* SPDX-License-Identifier: GPL-2.0-only */
/* What check_call() leaves on a stopped stack, and the ways on and off one. */
#ifndef _CHECK_FRAME_H
#define _CHECK_FRAME_H

#include <stdint.h>

#include <call.h>

#if defined(__x86_64__)
#define FRAME_SAVED_REGS 6
#define FRAME_ENTRY_PAD	 8 /* a function expects its return address to be there */
#elif defined(__aarch64__)
#define FRAME_SAVED_REGS 11
#define FRAME_ENTRY_PAD	 0
#else
#error "the checker runs on x86-64 and arm64"
#endif

struct frame {
	unsigned long kind, a, b, c;
	unsigned long regs[FRAME_SAVED_REGS];
	uintptr_t pc;
};

static inline unsigned int frame_call(const struct frame *frame)
{
	return frame->kind & 0xff;
}

static inline int frame_order(const struct frame *frame)
{
	return frame->kind >> CALL_ORDER_SHIFT & 0xff;
}

static inline unsigned long frame_size(const struct frame *frame)
{
	return frame->kind >> CALL_SIZE_SHIFT;
}

/* Where the explorer's stack stands while a checked one runs, and otherwise zero. */
extern uintptr_t check_host_sp;

/* Dispatch the call in @frame, and run on from there until check_leave(). */
void check_run(struct frame *frame);
void check_leave(void) __attribute__((noreturn));

/* Serves every check_call(), on the explorer's stack. */
unsigned long check_dispatch(struct frame *frame);

#endif /* _CHECK_FRAME_H */
