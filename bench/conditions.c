// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include <report.h>

#include "conditions.h"

#define CPU_DIR "sys/devices/system/cpu"

/* The first line of @dir/@name that holds @word, or NULL. The caller frees it. */
static char *find_line(const char *dir, const char *name, const char *word)
{
	char *path = report_format("%s/%s", dir, name);
	FILE *file = fopen(path, "re");
	char *line = NULL;
	bool found = false;
	size_t size = 0;

	free(path);
	if (!file)
		return NULL;
	while (!found && getline(&line, &size, file) > 0)
		found = strstr(line, word);
	fclose(file);
	if (!found) {
		free(line);
		return NULL;
	}
	line[strcspn(line, "\n")] = '\0';
	return line;
}

static char *first_line(const char *dir, const char *name)
{
	return find_line(dir, name, "");
}

static bool file_has(const char *dir, const char *name, const char *word)
{
	char *line = find_line(dir, name, word);
	bool found = line;

	free(line);
	return found;
}

/* qemu-user answers uname() with its own architecture, and leaves this file the kernel's. */
static bool is_foreign_program(const char *root)
{
	char *arch = first_line(root, "proc/sys/kernel/arch");
	struct utsname system;
	bool foreign = arch && !uname(&system) && strcmp(arch, system.machine) != 0;

	free(arch);
	return foreign;
}

static enum platform find_platform(const char *root)
{
	if (is_foreign_program(root) || file_has(root, "proc/cpuinfo", "QEMU TCG"))
		return PLATFORM_EMULATED;
	if (file_has(root, "proc/cpuinfo", " hypervisor") ||
	    file_has(root, "sys/class/dmi/id/sys_vendor", "QEMU") ||
	    file_has(root, "sys/hypervisor/type", ""))
		return PLATFORM_VIRTUAL;
	return PLATFORM_HARDWARE;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static void read_mitigations(struct conditions *conditions, const char *root)
{
	char *dir = report_format("%s/" CPU_DIR "/vulnerabilities", root);
	struct dirent **entries = NULL;
	int count = scandir(dir, &entries, is_visible, alphasort);

	if (count > 0)
		conditions->mitigations = report_need(calloc(count, sizeof(struct mitigation)));
	for (int i = 0; i < count; i++) {
		char *state = first_line(dir, entries[i]->d_name);

		if (state)
			conditions->mitigations[conditions->nr_mitigations++] = (struct mitigation){
				.flaw = report_format("%s", entries[i]->d_name),
				.state = state,
			};
		free(entries[i]);
	}
	free(entries);
	free(dir);
}

void conditions_read(struct conditions *conditions, const char *root, unsigned int cpu)
{
	char *governor = report_format(CPU_DIR "/cpu%u/cpufreq/scaling_governor", cpu);
	char *load = first_line(root, "proc/loadavg");

	*conditions = (struct conditions){
		.platform = find_platform(root),
		.load = load ? strtod(load, NULL) : -1,
		.governor = first_line(root, governor),
		.boost = file_has(root, CPU_DIR "/cpufreq/boost", "1") ||
			 file_has(root, CPU_DIR "/intel_pstate/no_turbo", "0"),
	};
	read_mitigations(conditions, root);
	free(load);
	free(governor);
}

void conditions_free(struct conditions *conditions)
{
	for (size_t i = 0; i < conditions->nr_mitigations; i++) {
		free(conditions->mitigations[i].flaw);
		free(conditions->mitigations[i].state);
	}
	free(conditions->mitigations);
	free(conditions->governor);
}

bool frequency_may_vary(const struct conditions *conditions)
{
	const char *governor = conditions->governor;

	return conditions->boost || (governor && strcmp(governor, "performance") != 0);
}
