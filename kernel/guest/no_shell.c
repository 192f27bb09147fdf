// SPDX-License-Identifier: GPL-2.0-only
/*
 * system() for Linux's selftests, which run one another as "./NAME WORD...". The guest has no
 * shell, and keeps its programs in /bin.
 */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_WORDS 15

int system(const char *command)
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		char *argv[MAX_WORDS + 1] = { NULL }, *rest = strdupa(command);

		for (int i = 0; i < MAX_WORDS; i++)
			argv[i] = strsep(&rest, " ");
		if (argv[0] && !chdir("/bin"))
			execv(argv[0], argv);
		_exit(127);
	}
	return pid > 0 && waitpid(pid, &status, 0) == pid ? status : -1;
}
