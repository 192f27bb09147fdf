// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <stdlib.h>

#include "api.h"

int handles_reserve(struct handles *handles)
{
	void **objects;
	int capacity;

	if (handles->count < handles->capacity)
		return 0;
	if (handles->capacity > INT_MAX / 2)
		return -ENOMEM;

	capacity = handles->capacity ? 2 * handles->capacity : 16;
	objects = reallocarray(handles->objects, capacity, sizeof(*objects));
	if (!objects)
		return -ENOMEM;
	handles->objects = objects;
	handles->capacity = capacity;
	return 0;
}

int handles_add(struct handles *handles, void *object)
{
	handles->objects[handles->count] = object;
	return handles->count++;
}

void *handles_find(const struct handles *handles, int number)
{
	return number >= 0 && number < handles->count ? handles->objects[number] : NULL;
}
