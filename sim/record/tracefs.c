// SPDX-License-Identifier: GPL-2.0-only
#include "tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

static int open_directory(const char *path)
{
	return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int tracefs_open(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	int dir = -1, error = ENOENT;
	const struct mntent *mount;

	if (!mounts)
		return -1;
	while (dir < 0 && (mount = getmntent(mounts))) {
		if (strcmp(mount->mnt_type, "tracefs") != 0)
			continue;
		dir = open_directory(mount->mnt_dir);
		error = errno;
	}
	endmntent(mounts);
	errno = error;
	return dir;
}

bool tracefs_write(int dir, const char *path, const char *fmt, ...)
{
	int fd = openat(dir, path, O_WRONLY | O_APPEND | O_CLOEXEC);
	va_list args;
	int written, error;

	if (fd < 0)
		return false;
	va_start(args, fmt);
	written = vdprintf(fd, fmt, args);
	va_end(args);
	error = errno;
	close(fd);
	errno = error;
	return written > 0;
}

FILE *tracefs_read(int dir, const char *path)
{
	int fd = openat(dir, path, O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	if (fd >= 0 && !file)
		close(fd);
	return file;
}
