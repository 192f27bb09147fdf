// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands.h"
#include "external.h"
#include "layout.h"

#define PREFIX	     "schedlab-"
#define NEEDS_PYTHON "It needs Python 3.11, and its script in " LAYOUT_LIBEXEC "."

/* The project's own. Any other program with the prefix works too, without a summary. */
static const struct known_command {
	const char *name;
	const char *summary;
	const char *needs;
} known_commands[] = {
	{ "bench", "time old beside new, pinned, with confidence intervals",
	  "It needs a build with Google Benchmark, hwloc and liburcu. In a checkout: ./run bench" },
	{ "bench-checker", "measure the checker beside SPIN",
	  "It needs spin, Python 3.11, and a build with the benchmarks." },
	{ "compare", "set saved results side by side, as a table or a plot", NEEDS_PYTHON },
	{ "inlining", "compare compilers on the hot paths, with and without inlining",
	  NEEDS_PYTHON },
	{ "check", "explore every interleaving of the code in src/", NEEDS_PYTHON },
	{ "reproduce", "put a known bug back, and show its counterexample", NEEDS_PYTHON },
	{ "mutate", "break the code mechanically, and list what nothing caught", NEEDS_PYTHON },
	{ "kernel", "apply, build, boot and test the patches for Linux 6.12", NEEDS_PYTHON },
};

static const struct known_command *find_known(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_commands); i++) {
		if (strcmp(known_commands[i].name, name) == 0)
			return &known_commands[i];
	}
	return NULL;
}

/* Call @visit for each directory in order, until it returns true. */
static void search(bool (*visit)(const char *dir, void *data), void *data)
{
	char *libexec = layout_path(LAYOUT_LIBEXEC);
	char *path = report_format("%s", getenv("PATH") ?: "");
	bool done = visit(libexec, data);
	const char *dir;

	for (char *rest = path; !done && (dir = strsep(&rest, ":"));)
		done = dir[0] && visit(dir, data);
	free(path);
	free(libexec);
}

/* The caller frees the path. NULL if @dir has no such program. */
static char *program_in(const char *dir, const char *name)
{
	char *path = report_format("%s/" PREFIX "%s", dir, name);
	struct stat info;

	if (!stat(path, &info) && S_ISREG(info.st_mode) && !access(path, X_OK))
		return path;
	free(path);
	return NULL;
}

struct lookup {
	const char *name;
	char *path;
};

static bool look_in(const char *dir, void *data)
{
	struct lookup *lookup = data;

	lookup->path = program_in(dir, lookup->name);
	return lookup->path;
}

/* The caller frees the path. */
static char *find_program(const char *name)
{
	struct lookup lookup = { .name = name };

	if (!strchr(name, '/'))
		search(look_in, &lookup);
	return lookup.path;
}

bool external_exists(const char *name)
{
	char *path = find_program(name);
	bool exists = path;

	free(path);
	return exists;
}

int external_exec(char **argv)
{
	const struct known_command *known = find_known(argv[0]);
	char *path = find_program(argv[0]);

	if (!path && known)
		return report_error(known->needs, "the %s command is not installed", known->name);
	if (!path)
		return report_error(access(argv[0], F_OK) ?
					    "For the commands, run: schedlab --help" :
					    "To replay a trace, run: schedlab sim FILE",
				    "'%s' is not a command", argv[0]);

	argv[0] = path;
	execv(path, argv);
	report_error(known ? known->needs : NULL, "cannot run %s: %s", path, strerror(errno));
	free(path);
	return STATUS_BAD_INPUT;
}

static int wait_for(pid_t child, const char *name)
{
	int status;

	if (waitpid(child, &status, 0) < 0)
		return report_error(NULL, "cannot wait for %s: %s", name, strerror(errno));
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	report_error(NULL, "%s was killed: %s", name, strsignal(WTERMSIG(status)));
	return STATUS_FAILED;
}

int external_run(char **argv, struct json_object **output)
{
	int ends[2], status;
	pid_t child;

	report_progress_end();
	fflush(stdout);
	if (pipe2(ends, O_CLOEXEC))
		return report_error(NULL, "cannot run %s: %s", argv[0], strerror(errno));

	child = fork();
	if (child == 0) {
		if (output)
			dup2(ends[1], STDOUT_FILENO);
		_exit(external_exec(argv));
	}
	status = child < 0 ? report_error(NULL, "cannot run %s: %s", argv[0], strerror(errno)) : 0;
	close(ends[1]);
	if (output)
		*output = json_object_from_fd(ends[0]);
	close(ends[0]);

	if (!status)
		status = wait_for(child, argv[0]);
	if (!status && output && !json_object_is_type(*output, json_type_object))
		return report_error(NULL, "%s printed no JSON object", argv[0]);
	return status;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void add_name(void **names, const char *name)
{
	if (!tfind(name, names, compare_names))
		report_need(tsearch(report_format("%s", name), names, compare_names));
}

static bool collect_names(const char *dir, void *names)
{
	DIR *stream = opendir(dir);
	const struct dirent *entry;

	if (!stream)
		return false;
	while ((entry = readdir(stream))) {
		const char *name = entry->d_name + strlen(PREFIX);
		char *path;

		if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) != 0)
			continue;
		path = program_in(dir, name);
		if (path)
			add_name(names, name);
		free(path);
	}
	closedir(stream);
	return false;
}

static void list_name(const void *node, VISIT visit, void *table)
{
	const char *name = *(const char *const *)node;
	const struct known_command *known = find_known(name);

	if (visit == postorder || visit == leaf)
		help_add_entry(table, name, known ? known->summary : "");
}

void external_list(struct report_table *table)
{
	void *names = NULL;

	search(collect_names, &names);
	twalk_r(names, list_name, table);
	for (size_t i = 0; i < ARRAY_SIZE(known_commands); i++) {
		if (!tfind(known_commands[i].name, &names, compare_names))
			help_add_entry(table, known_commands[i].name,
				       "not installed; run it to see what it needs");
	}
	tdestroy(names, free);
}
