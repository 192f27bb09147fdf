// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report_file.h"

#define HINT_SCRATCH "Set TMPDIR to a directory with more room."

static const char *scratch_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : "/tmp";
}

/* The caller frees *@path. Returns NULL with errno set. */
static FILE *create_in(const char *directory, char **path)
{
	int fd;

	*path = report_format("%s/.schedlab-XXXXXX", directory);
	fd = mkostemp(*path, O_CLOEXEC);
	return fd < 0 ? NULL : report_need(fdopen(fd, "w+"));
}

static FILE *create_nameless_in(const char *directory)
{
	char *path;
	FILE *stream = create_in(directory, &path);

	if (stream)
		unlink(path);
	free(path);
	return stream;
}

FILE *report_scratch_file(void)
{
	FILE *scratch = create_nameless_in(scratch_directory());

	if (!scratch)
		report_error(HINT_SCRATCH, "cannot make a scratch file in %s: %s",
			     scratch_directory(), strerror(errno));
	return scratch;
}

/* An earlier error has lost its errno, and is nearly always a lack of room. */
static bool flush(FILE *stream)
{
	errno = ENOSPC;
	return !fflush(stream) && !ferror(stream);
}

bool report_scratch_is_whole(FILE *scratch)
{
	if (flush(scratch))
		return true;
	report_error(HINT_SCRATCH, "cannot write a scratch file in %s: %s", scratch_directory(),
		     strerror(errno));
	return false;
}

static bool fail(const struct report_file *file)
{
	report_error(NULL, "%s: cannot write '%s': %s", file->option, file->path, strerror(errno));
	return false;
}

static bool fail_with(const struct report_file *file, int error)
{
	errno = error;
	return fail(file);
}

/* @path may be "-", which stands for the descriptor @dash. */
static bool is_same_file(const char *path, int dash, const struct stat *other)
{
	struct stat status;

	if (strcmp(path, "-") == 0 ? fstat(dash, &status) : stat(path, &status))
		return false;
	return status.st_dev == other->st_dev && status.st_ino == other->st_ino;
}

static char *directory_of(const char *path)
{
	char *copy = report_need(strdup(path));
	char *directory = report_need(strdup(dirname(copy)));

	free(copy);
	return directory;
}

static bool resolve_new_file(struct report_file *file)
{
	const char *slash = strrchr(file->path, '/'), *name = slash ? slash + 1 : file->path;
	char *directory, *real;

	if (errno != ENOENT || !*name)
		return fail(file);
	directory = directory_of(file->path);
	real = realpath(directory, NULL);
	if (real)
		file->target = report_format("%s/%s", real, name);
	free(real);
	free(directory);
	return file->target || fail(file);
}

static bool resolve(struct report_file *file, const char *input)
{
	bool dash = strcmp(file->path, "-") == 0;
	struct stat status;

	if (dash ? fstat(STDOUT_FILENO, &status) : stat(file->path, &status))
		return resolve_new_file(file);
	if (input && !S_ISCHR(status.st_mode) && is_same_file(input, STDIN_FILENO, &status)) {
		report_error("Choose another name.", "%s: '%s' is the input", file->option,
			     file->path);
		return false;
	}
	file->is_stdout = dash || (is_same_file("-", STDOUT_FILENO, &status) &&
				   !is_same_file("/dev/null", -1, &status));
	if (file->is_stdout)
		return true;
	if (S_ISDIR(status.st_mode))
		return fail_with(file, EISDIR);
	if (access(file->path, W_OK))
		return fail(file);
	if (!S_ISREG(status.st_mode))
		return true;
	file->target = realpath(file->path, NULL);
	return file->target || fail(file);
}

static bool collide(const struct report_file *a, const struct report_file *b)
{
	if (!(a->is_stdout && b->is_stdout) &&
	    !(a->target && b->target && strcmp(a->target, b->target) == 0))
		return false;
	report_error("Give each a file of its own.", "%s and %s both write '%s'", a->option,
		     b->option, b->path);
	return true;
}

/* Beside its target, which shows at once whether that directory can be written. */
static bool open_draft(struct report_file *file)
{
	char *directory;

	if (!file->target) {
		file->stream = report_scratch_file();
		return file->stream;
	}
	directory = directory_of(file->target);
	file->stream = create_nameless_in(directory);
	free(directory);
	return file->stream || fail(file);
}

bool report_files_open(struct report_file *files, size_t count, const char *input)
{
	for (struct report_file *file = files; file < files + count; file++) {
		if (!file->path)
			continue;
		/* A limit on file size is then an error like any other. */
		signal(SIGXFSZ, SIG_IGN);
		if (!resolve(file, input) || !open_draft(file))
			return false;
		for (const struct report_file *earlier = files; earlier < file; earlier++) {
			if (collide(earlier, file))
				return false;
		}
	}
	return true;
}

static bool copy(FILE *from, FILE *to)
{
	char buffer[1 << 16];
	size_t size;

	if (fseek(from, 0, SEEK_SET))
		return false;
	while ((size = fread(buffer, 1, sizeof(buffer), from))) {
		if (fwrite(buffer, 1, size, to) != size)
			return false;
	}
	return !ferror(from) && flush(to);
}

static mode_t mode_for(const char *target)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	return stat(target, &status) ? DEFFILEMODE & ~mask : status.st_mode & ACCESSPERMS;
}

static bool replace_target(struct report_file *file)
{
	char *directory = directory_of(file->target), *path;
	FILE *to = create_in(directory, &path);
	bool done = to && copy(file->stream, to) && !fchmod(fileno(to), mode_for(file->target)) &&
		    !fsync(fileno(to)) && !rename(path, file->target);

	if (!done)
		fail(file);
	if (to && !done)
		unlink(path);
	if (to)
		fclose(to);
	free(path);
	free(directory);
	return done;
}

static bool replace_undisturbed(struct report_file *file)
{
	sigset_t all, before;
	bool done;

	/* The copy has a name for a moment, which a signal must not leave behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	done = replace_target(file);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return done;
}

static bool send_to_device(struct report_file *file)
{
	FILE *to = file->is_stdout ? stdout : fopen(file->path, "we");
	bool done = (to && copy(file->stream, to)) || fail(file);

	if (to && !file->is_stdout)
		fclose(to);
	return done;
}

bool report_files_commit(struct report_file *files, size_t count)
{
	report_progress_end();
	for (struct report_file *file = files; file < files + count; file++) {
		if (file->stream && !flush(file->stream))
			return fail(file);
	}
	for (struct report_file *file = files; file < files + count; file++) {
		if (file->stream &&
		    !(file->target ? replace_undisturbed(file) : send_to_device(file)))
			return false;
	}
	return true;
}

void report_files_close(struct report_file *files, size_t count)
{
	for (struct report_file *file = files; file < files + count; file++) {
		if (file->stream)
			fclose(file->stream);
		free(file->target);
		*file = (struct report_file){ 0 };
	}
}
