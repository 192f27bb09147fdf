// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch.h"
#include "cold.h"

/* Code that runs at any address: THRASH_BLOCK_BRANCHES jumps, and after them a return. */
extern const char thrash_block[], thrash_return[], thrash_end[];

static void (*thrash_code)(void);

static pid_t partner;
static int to_partner, from_partner;

bool thrash_setup(unsigned int branches)
{
	size_t block_bytes = thrash_return - thrash_block;
	size_t blocks = branches / THRASH_BLOCK_BRANCHES;
	size_t bytes = blocks * block_bytes + (thrash_end - thrash_return);
	char *code = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		return false;
	for (size_t i = 0; i < blocks; i++)
		memcpy(code + i * block_bytes, thrash_block, block_bytes);
	memcpy(code + blocks * block_bytes, thrash_return, thrash_end - thrash_return);
	__builtin___clear_cache(code, code + bytes);

	thrash_code = (void (*)(void))code;
	return !mprotect(code, bytes, PROT_READ | PROT_EXEC);
}

void thrash(void)
{
	thrash_code();
}

/*
 * Only the partner asks for isolation. That is enough for the barrier, and keeps
 * STIBP, which comes with it, away from the code that is timed.
 */
static void __attribute__((noreturn)) echo(int in, int out, bool isolated)
{
	unsigned char error = 0;

	if (isolated &&
	    prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_INDIRECT_BRANCH, PR_SPEC_DISABLE, 0, 0))
		error = errno;
	while (write(out, &error, 1) == 1 && read(in, &error, 1) == 1)
		;
	_exit(EXIT_SUCCESS);
}

static unsigned char await_partner(void)
{
	unsigned char reply;

	if (read(from_partner, &reply, 1) != 1)
		errx(EXIT_FAILURE, "the partner process has gone");
	return reply;
}

bool partner_start(bool isolated)
{
	int there[2], back[2], error;

	if (pipe(there) || pipe(back))
		err(EXIT_FAILURE, "pipe");
	partner = fork();
	if (partner < 0)
		err(EXIT_FAILURE, "fork");
	if (!partner) {
		close(there[1]);
		echo(there[0], back[1], isolated);
	}
	close(there[0]);
	close(back[1]);
	to_partner = there[1];
	from_partner = back[0];

	error = await_partner();
	if (error)
		partner_stop();
	errno = error;
	return !error;
}

void partner_visit(void)
{
	if (write(to_partner, "", 1) != 1)
		err(EXIT_FAILURE, "cannot wake the partner process");
	await_partner();
}

void partner_stop(void)
{
	close(to_partner);
	waitpid(partner, NULL, 0);
	close(from_partner);
}
