/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages through pipes. */
#ifndef GUEST_PIPES_H
#define GUEST_PIPES_H

#include <stddef.h>
#include <sys/types.h>

/* At most PIPE_BUF bytes, so that a message is never split. */
void pipe_send(int fd, const void *message, size_t size);
void pipe_receive(int fd, void *message, size_t size);

/* A child process that sends back each of a given number of bytes. */
struct echo {
	int there[2], back[2];
	pid_t pid;
};

void echo_start(struct echo *echo, long total_trips);
void echo_round_trips(struct echo *echo, long trips);
void echo_finish(struct echo *echo);

#endif
