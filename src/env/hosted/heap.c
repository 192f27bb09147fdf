// SPDX-License-Identifier: GPL-2.0-only
/* Objects are kept on a list, so that a machine can be shut down in any state. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <linux/cache.h>
#include <linux/list.h>

struct object {
	struct hlist_node node;
	size_t size;
	char data[] ____cacheline_aligned;
};

static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;
static struct hlist_head objects;
static size_t nr_objects;
static unsigned int allocations_until_failure;

void env_fail_allocation(unsigned int nth)
{
	allocations_until_failure = nth;
}

bool allocation_should_fail(void)
{
	return allocations_until_failure && !--allocations_until_failure;
}

size_t env_live_allocations(void)
{
	return nr_objects;
}

void *layer_alloc(size_t size, const char *type)
{
	void *memory;
	struct object *object;

	if (allocation_should_fail() ||
	    posix_memalign(&memory, SMP_CACHE_BYTES, sizeof(*object) + size))
		return NULL;

	object = memory;
	object->size = size;
	pthread_mutex_lock(&heap_lock);
	hlist_add_head(&object->node, &objects);
	nr_objects++;
	pthread_mutex_unlock(&heap_lock);
	return memset(object->data, 0, size);
}

size_t hosted_object_size(const void *ptr)
{
	return container_of(ptr, struct object, data)->size;
}

void hosted_free(void *ptr)
{
	struct object *object = container_of(ptr, struct object, data);

	pthread_mutex_lock(&heap_lock);
	hlist_del_init(&object->node);
	nr_objects--;
	pthread_mutex_unlock(&heap_lock);
	free(object);
}

void heap_shutdown(void)
{
	struct hlist_node *node = objects.first;

	while (node) {
		struct object *object = container_of(node, struct object, node);

		node = node->next;
		free(object);
	}
	INIT_HLIST_HEAD(&objects);
	nr_objects = 0;
	allocations_until_failure = 0;
}
