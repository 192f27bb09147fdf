// SPDX-License-Identifier: GPL-2.0-only
#include "pipes.h"

#include <unistd.h>

#include "support.h"

void pipe_send(int fd, const void *message, size_t size)
{
	need(write(fd, message, size) == (ssize_t)size, "write to a pipe");
}

void pipe_receive(int fd, void *message, size_t size)
{
	need(read(fd, message, size) == (ssize_t)size, "read from a pipe");
}

void echo_start(struct echo *echo, long total_trips)
{
	char byte;

	need(!pipe(echo->there) && !pipe(echo->back), "pipe");
	echo->pid = fork();
	need(echo->pid >= 0, "fork");
	if (echo->pid) {
		close(echo->there[0]);
		close(echo->back[1]);
		return;
	}
	close(echo->there[1]);
	close(echo->back[0]);
	while (total_trips--) {
		pipe_receive(echo->there[0], &byte, 1);
		pipe_send(echo->back[1], &byte, 1);
	}
	_exit(0);
}

void echo_round_trips(struct echo *echo, long trips)
{
	char byte = 0;

	while (trips--) {
		pipe_send(echo->there[1], &byte, 1);
		pipe_receive(echo->back[0], &byte, 1);
	}
}

void echo_finish(struct echo *echo)
{
	if (wait_for_child(echo->pid))
		fail("the echoing process failed");
	close(echo->there[1]);
	close(echo->back[0]);
}
