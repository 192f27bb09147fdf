// SPDX-License-Identifier: GPL-2.0-only
/* Gives a program that replays the machines that `schedlab sim` has. */
#include <err.h>
#include <stdlib.h>

#include <replay.h>

static void load(enum replay_variant variant, const char *path)
{
	const char *refusal = replay_load_machine(variant, path);

	if (refusal)
		errx(EXIT_FAILURE, "%s: %s", path, refusal);
}

/* Before main(), since libFuzzer follows only the modules that are there when it starts. */
__attribute__((constructor)) static void load_built_machines(void)
{
	load(REPLAY_BASELINE, SCHEDLAB_LIBEXEC_DIR "/machine-baseline.so");
	load(REPLAY_NEW, SCHEDLAB_LIBEXEC_DIR "/machine-new.so");
}
