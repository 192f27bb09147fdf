// SPDX-License-Identifier: GPL-2.0-only
/* Stands in for libFuzzer in every other build: runs each input once. */
#include <errno.h>
#include <ftw.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

#include "fuzz.h"

#define MAX_OPEN_FOLDERS 8

static unsigned int nr_inputs;

static int refuse(const char *path, const char *cause)
{
	fprintf(stderr, "%s: %s: %s\n", program_invocation_short_name, path, cause);
	return 1;
}

static int run_input(const char *path, FILE *file, size_t size)
{
	/* No spare byte, so that ASan sees a read past the end. */
	uint8_t *data = malloc(size ?: 1);
	bool complete = data && fread(data, 1, size, file) == size;

	if (complete) {
		fprintf(stderr, "%s\n", path);
		LLVMFuzzerTestOneInput(data, size);
		nr_inputs++;
	}
	free(data);
	return complete ? 0 : refuse(path, "cannot read it");
}

static int visit(const char *path, const struct stat *status, int type)
{
	FILE *file;
	int err;

	if (type == FTW_D)
		return 0;
	if (type != FTW_F || !S_ISREG(status->st_mode))
		return refuse(path, "not a readable file or folder");

	file = fopen(path, "rb");
	if (!file)
		return refuse(path, strerror(errno));
	err = run_input(path, file, status->st_size);
	fclose(file);
	return err;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		int err = ftw(argv[i], visit, MAX_OPEN_FOLDERS);

		if (err < 0)
			refuse(argv[i], strerror(errno));
		if (err)
			return 2;
	}
	if (!nr_inputs) {
		refuse("no inputs", "name files, or folders that hold some");
		return 2;
	}
	printf("inputs passed: %u\n", nr_inputs);
	return 0;
}
