// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <report.h>

#include "host.h"

const char *const distance_names[NR_DISTANCES] = {
	[SAME_CORE] = "same-core",
	[SHARED_CACHE] = "shared-cache",
	[SAME_PACKAGE] = "same-package",
	[OTHER_PACKAGE] = "other-package",
};

static hwloc_obj_t pu_of(const struct host *host, unsigned int cpu)
{
	return hwloc_get_pu_obj_by_os_index(host->topology, cpu);
}

bool host_pin(const struct host *host, pthread_t thread, unsigned int cpu)
{
	if (hwloc_set_thread_cpubind(host->topology, thread, pu_of(host, cpu)->cpuset, 0) == 0)
		return true;
	report_error(NULL, "cannot pin a thread to CPU %u: %s", cpu, strerror(errno));
	return false;
}

static struct partner partner_on(const struct host *host, unsigned int cpu)
{
	hwloc_obj_t shared = pu_of(host, host->cpu);

	for (; shared; shared = shared->parent) {
		if (!hwloc_bitmap_isset(shared->cpuset, cpu))
			continue;
		if (shared->type == HWLOC_OBJ_CORE)
			return (struct partner){ cpu, SAME_CORE };
		if (hwloc_obj_type_is_cache(shared->type))
			return (struct partner){ cpu, SHARED_CACHE };
		if (shared->type == HWLOC_OBJ_PACKAGE)
			return (struct partner){ cpu, SAME_PACKAGE };
	}
	return (struct partner){ cpu, OTHER_PACKAGE };
}

static bool parse_cpu(hwloc_const_cpuset_t usable, const char *text, unsigned int *cpu)
{
	char list[256], *hint;
	uint64_t number;

	if (!report_parse_number("--pin", text, 0, INT_MAX, &number))
		return false;
	*cpu = number;
	if (hwloc_bitmap_isset(usable, *cpu))
		return true;

	hwloc_bitmap_list_snprintf(list, sizeof(list), usable);
	hint = report_format("It may use: %s", list);
	report_error(hint, "--pin: this process cannot run on CPU %s", text);
	free(hint);
	return false;
}

static bool parse_partner(struct host *host, hwloc_const_cpuset_t usable, const char *text)
{
	unsigned int cpu = host->cpu;

	if (!strchr(text, ',') && !parse_cpu(usable, text, &cpu))
		return false;
	if (cpu == host->cpu) {
		report_error("For example: --pin 0,1",
			     "--pin takes one CPU, or two different ones");
		return false;
	}
	host->partners[host->nr_partners++] = partner_on(host, cpu);
	return true;
}

static bool parse_pins(struct host *host, hwloc_const_cpuset_t usable, const char *pin)
{
	char *copy = report_need(strdup(pin)), *rest = copy;
	bool ok = parse_cpu(usable, strsep(&rest, ","), &host->cpu);

	if (ok && rest)
		ok = parse_partner(host, usable, rest);
	free(copy);
	return ok;
}

/* High numbers, since interrupts favour the low ones. */
static void choose_pins(struct host *host, hwloc_const_cpuset_t usable)
{
	host->cpu = hwloc_bitmap_last(usable);
	for (enum distance distance = 0; distance < NR_DISTANCES; distance++) {
		for (unsigned int cpu = host->cpu; cpu--;) {
			if (hwloc_bitmap_isset(usable, cpu) &&
			    partner_on(host, cpu).distance == distance) {
				host->partners[host->nr_partners++] = partner_on(host, cpu);
				break;
			}
		}
	}
}

static unsigned int count_cores(const struct host *host, hwloc_const_cpuset_t usable)
{
	int depth = hwloc_get_type_or_below_depth(host->topology, HWLOC_OBJ_CORE);
	hwloc_obj_t core = NULL;
	unsigned int count = 0;

	while ((core = hwloc_get_next_obj_by_depth(host->topology, depth, core)))
		count += hwloc_bitmap_intersects(core->cpuset, usable);
	return count;
}

static bool find_pins(struct host *host, const char *pin)
{
	hwloc_cpuset_t usable = report_need(hwloc_bitmap_alloc());
	bool ok = hwloc_get_cpubind(host->topology, usable, HWLOC_CPUBIND_THREAD) == 0;

	hwloc_bitmap_and(usable, usable, hwloc_topology_get_topology_cpuset(host->topology));
	if (!ok || hwloc_bitmap_iszero(usable)) {
		report_error(NULL, "cannot tell which CPUs this process may use");
		ok = false;
	} else if (pin) {
		ok = parse_pins(host, usable, pin);
	} else {
		choose_pins(host, usable);
	}
	host->nr_usable_cores = count_cores(host, usable);
	hwloc_bitmap_free(usable);
	return ok;
}

static const char *cpu_model(const struct host *host)
{
	for (hwloc_obj_t obj = pu_of(host, host->cpu); obj; obj = obj->parent) {
		const char *model = hwloc_obj_get_info_by_name(obj, "CPUModel");

		if (model)
			return model;
	}
	return "unknown CPU";
}

bool host_open(struct host *host, const char *pin)
{
	*host = (struct host){};
	if (hwloc_topology_init(&host->topology) || hwloc_topology_load(host->topology)) {
		report_error(NULL, "cannot read the CPU topology: %s", strerror(errno));
		return false;
	}
	if (!find_pins(host, pin))
		return false;

	host->cpu_model = cpu_model(host);
	host->nr_cpus = hwloc_get_nbobjs_by_type(host->topology, HWLOC_OBJ_PU);
	return true;
}

void host_close(struct host *host)
{
	if (host->topology)
		hwloc_topology_destroy(host->topology);
}
