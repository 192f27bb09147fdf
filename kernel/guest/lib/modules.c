// SPDX-License-Identifier: GPL-2.0-only
#define _GNU_SOURCE
#include "modules.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support.h"

static int kmsg = -1;

void module_load(const char *path, const char *parameters)
{
	int fd;

	if (kmsg < 0) {
		kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		need(kmsg >= 0 && lseek(kmsg, 0, SEEK_END) >= 0, "/dev/kmsg");
	}
	fd = open(path, O_RDONLY | O_CLOEXEC);
	need(fd >= 0 && !syscall(SYS_finit_module, fd, parameters, 0), path);
	close(fd);
}

void module_unload(const char *name)
{
	need(!syscall(SYS_delete_module, name, 0), name);
}

const char *next_kernel_message(void)
{
	static char record[8192];
	ssize_t size = read(kmsg, record, sizeof(record) - 1);

	if (size < 0 && errno == EAGAIN)
		return NULL;
	need(size > 0, "/dev/kmsg");
	record[size] = '\0';
	*strchrnul(record, '\n') = '\0';
	return record + strcspn(record, ";") + 1;
}
