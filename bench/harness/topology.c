// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints what hwloc knows, for src/schedlab/host.py. The first line is "real", or
 * "described" if the environment gave hwloc a topology. Each CPU then has a line, with
 * tabs between its fields:
 *
 *	NUMBER USABLE CORE CACHE PACKAGE RANK KIND MODEL
 *
 * CPUs that share a core, a cache or a package have the same value there. The kind of
 * core with the highest rank is the fastest. KIND is empty if all cores are alike.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwloc.h>

static hwloc_topology_t topology;

static int is_core(hwloc_obj_type_t type)
{
	return type == HWLOC_OBJ_CORE;
}

static int is_package(hwloc_obj_type_t type)
{
	return type == HWLOC_OBJ_PACKAGE;
}

/* The outermost of that type above @pu. Without one, @pu shares it with no other CPU. */
static void print_ancestor(hwloc_obj_t pu, int (*matches)(hwloc_obj_type_t type))
{
	hwloc_obj_t found = pu;

	for (hwloc_obj_t obj = pu; obj; obj = obj->parent) {
		if (matches(obj->type))
			found = obj;
	}
	printf("%llu\t", (unsigned long long)found->gp_index);
}

static void print_kind(hwloc_obj_t pu)
{
	int nr_kinds = hwloc_cpukinds_get_nr(topology, 0);
	int kind = hwloc_cpukinds_get_by_cpuset(topology, pu->cpuset, 0);
	struct hwloc_info_s *infos = NULL;
	unsigned int nr_infos = 0;
	int rank = -1;

	if (nr_kinds < 2 || kind < 0) {
		printf("%d\t\t", rank);
		return;
	}
	hwloc_cpukinds_get_info(topology, kind, NULL, &rank, &nr_infos, &infos, 0);
	for (unsigned int i = 0; i < nr_infos; i++) {
		if (strcmp(infos[i].name, "CoreType") == 0) {
			printf("%d\t%s\t", rank, infos[i].value);
			return;
		}
	}
	printf("%d\tkind %d of %d\t", rank, kind + 1, nr_kinds);
}

static const char *model_of(hwloc_obj_t pu)
{
	for (hwloc_obj_t obj = pu; obj; obj = obj->parent) {
		const char *model = hwloc_obj_get_info_by_name(obj, "CPUModel");

		if (model)
			return model;
	}
	return "unknown CPU";
}

int main(void)
{
	hwloc_cpuset_t usable = hwloc_bitmap_alloc();
	hwloc_obj_t pu = NULL;

	if (!usable || hwloc_topology_init(&topology) || hwloc_topology_load(topology))
		err(EXIT_FAILURE, "cannot read the CPU topology");
	if (hwloc_get_cpubind(topology, usable, HWLOC_CPUBIND_THREAD))
		err(EXIT_FAILURE, "cannot tell which CPUs this process may use");

	puts(hwloc_topology_is_thissystem(topology) ? "real" : "described");
	while ((pu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, pu))) {
		printf("%u\t%d\t", pu->os_index, hwloc_bitmap_isset(usable, pu->os_index));
		print_ancestor(pu, is_core);
		print_ancestor(pu, hwloc_obj_type_is_cache);
		print_ancestor(pu, is_package);
		print_kind(pu);
		puts(model_of(pu));
	}
	hwloc_bitmap_free(usable);
	hwloc_topology_destroy(topology);
	return EXIT_SUCCESS;
}
