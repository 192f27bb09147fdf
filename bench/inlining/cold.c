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

static struct {
	pid_t pid;
	int in, out;
	bool isolated;
	unsigned char error; /* from its request for isolation */
} partner;

int thrash_setup(void)
{
	size_t block_bytes = thrash_return - thrash_block;
	size_t blocks = THRASH_BRANCHES / THRASH_BLOCK_BRANCHES;
	size_t bytes = blocks * block_bytes + (thrash_end - thrash_return);
	char *code;

	if (thrash_code)
		return 0;
	code = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		return errno;
	for (size_t i = 0; i < blocks; i++)
		memcpy(code + i * block_bytes, thrash_block, block_bytes);
	memcpy(code + blocks * block_bytes, thrash_return, thrash_end - thrash_return);
	__builtin___clear_cache(code, code + bytes);
	if (mprotect(code, bytes, PROT_READ | PROT_EXEC))
		return errno;

	thrash_code = (void (*)(void))code;
	return 0;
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

	if (read(partner.in, &reply, 1) != 1)
		errx(EXIT_FAILURE, "the partner process has gone");
	return reply;
}

static void __attribute__((destructor)) stop_partner(void)
{
	if (!partner.pid)
		return;
	close(partner.out);
	waitpid(partner.pid, NULL, 0);
	close(partner.in);
}

int partner_setup(bool isolated)
{
	int there[2], back[2];

	if (partner.pid && partner.isolated == isolated)
		return partner.error;
	stop_partner();

	if (pipe(there) || pipe(back))
		err(EXIT_FAILURE, "pipe");
	partner.pid = fork();
	if (partner.pid < 0) {
		partner.pid = 0;
		err(EXIT_FAILURE, "fork");
	}
	if (!partner.pid) {
		close(there[1]);
		echo(there[0], back[1], isolated);
	}
	close(there[0]);
	close(back[1]);
	partner.out = there[1];
	partner.in = back[0];
	partner.isolated = isolated;
	partner.error = await_partner();
	return partner.error;
}

void partner_visit(void)
{
	if (write(partner.out, "", 1) != 1)
		err(EXIT_FAILURE, "cannot wake the partner process");
	await_partner();
}
