// SPDX-License-Identifier: GPL-2.0-only
/*
 * Per-CPU memory. A chunk is one unit for each CPU, so an object has the same
 * place in every unit:
 *
 *	| CPU 0: a b c ... | CPU 1: a b c ... | ...
 *
 * The first chunk holds the static variables. Each later one is cut into cells
 * of one size. Chunks are anonymous mappings, so the copies of CPUs that never
 * use an object cost address space only.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <linux/cpumask.h>
#include <linux/percpu.h>

#define MIN_CELL_BYTES 16UL
#define NR_CELL_SIZES  3 /* 16, 32 and 64 bytes */

struct chunk {
	struct chunk *older;
	char *base;
};

/* A free cell holds the link in the first CPU's copy. */
struct free_cell {
	struct free_cell *next;
};

struct cell_pool {
	struct free_cell *freed;
	char *fresh;
	size_t fresh_bytes;
};

extern char __start_env_percpu[] __attribute__((visibility("hidden")));
extern char __stop_env_percpu[] __attribute__((visibility("hidden")));

uintptr_t percpu_base_offset;

static pthread_mutex_t percpu_lock = PTHREAD_MUTEX_INITIALIZER;
static struct cell_pool pools[NR_CELL_SIZES];
static struct chunk *chunks;
static size_t chunk_bytes;

static char *map_chunk(void)
{
	struct chunk *chunk = malloc(sizeof(*chunk));

	if (!chunk)
		return NULL;
	chunk->base = mmap(NULL, chunk_bytes, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (chunk->base == MAP_FAILED) {
		free(chunk);
		return NULL;
	}
	/* One huge page would give 128 CPUs their copies at the first write. */
	madvise(chunk->base, chunk_bytes, MADV_NOHUGEPAGE);
	chunk->older = chunks;
	chunks = chunk;
	return chunk->base;
}

int percpu_boot(void)
{
	size_t template_bytes = __stop_env_percpu - __start_env_percpu;
	char *base;

	if (template_bytes > PERCPU_UNIT_BYTES)
		env_fatal("LIMIT", "the static per-CPU variables exceed PERCPU_UNIT_BYTES");

	chunk_bytes = nr_cpu_ids * PERCPU_UNIT_BYTES;
	base = map_chunk();
	if (!base)
		return -ENOMEM;

	percpu_base_offset = (uintptr_t)base - (uintptr_t)__start_env_percpu;
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		memcpy(base + cpu * PERCPU_UNIT_BYTES, __start_env_percpu, template_bytes);
	return 0;
}

void percpu_shutdown(void)
{
	while (chunks) {
		struct chunk *chunk = chunks;

		chunks = chunk->older;
		munmap(chunk->base, chunk_bytes);
		free(chunk);
	}
	memset(pools, 0, sizeof(pools));
}

static unsigned int cell_order(size_t size)
{
	unsigned int order = 0;

	while (MIN_CELL_BYTES << order < size)
		order++;
	if (order >= NR_CELL_SIZES)
		env_fatal("LIMIT", "a dynamic per-CPU object exceeds a cache line");
	return order;
}

/* Writes only the copies that were used, so that the others stay unmapped. */
static void clear_cell(char *cell, size_t cell_bytes)
{
	static const char zeroes[MIN_CELL_BYTES << (NR_CELL_SIZES - 1)];

	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++, cell += PERCPU_UNIT_BYTES) {
		if (memcmp(cell, zeroes, cell_bytes) != 0)
			memset(cell, 0, cell_bytes);
	}
}

static char *take_cell(struct cell_pool *pool, size_t cell_bytes)
{
	char *cell = (char *)pool->freed;

	if (cell) {
		pool->freed = pool->freed->next;
		clear_cell(cell, cell_bytes);
		return cell;
	}
	if (!pool->fresh_bytes) {
		pool->fresh = map_chunk();
		if (!pool->fresh)
			return NULL;
		pool->fresh_bytes = PERCPU_UNIT_BYTES;
	}
	pool->fresh_bytes -= cell_bytes;
	return pool->fresh + pool->fresh_bytes;
}

void *layer_alloc_percpu(size_t size, const char *type)
{
	unsigned int order = cell_order(size);
	char *cell;

	if (allocation_should_fail())
		return NULL;

	pthread_mutex_lock(&percpu_lock);
	cell = take_cell(&pools[order], MIN_CELL_BYTES << order);
	pthread_mutex_unlock(&percpu_lock);
	return cell ? (void *)((uintptr_t)cell - percpu_base_offset) : NULL;
}

void layer_free_percpu(void *ptr, size_t size)
{
	struct cell_pool *pool = &pools[cell_order(size)];
	struct free_cell *cell = (struct free_cell *)((uintptr_t)ptr + percpu_base_offset);

	if (!ptr)
		return;

	pthread_mutex_lock(&percpu_lock);
	cell->next = pool->freed;
	pool->freed = cell;
	pthread_mutex_unlock(&percpu_lock);
}
