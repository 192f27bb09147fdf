/* SPDX-License-Identifier: GPL-2.0-only */
/* A replay with --html or --perfetto. */
#ifndef SCHEDLAB_PICTURES_H
#define SCHEDLAB_PICTURES_H

#include <sketch.h>

#include "simulation.h"

/* As simulate(). Either stream may be NULL. With @html, the object gains "mechanisms". */
int simulate_with_pictures(const struct simulation *simulation, FILE *html, FILE *perfetto,
			   struct json_object **json);

void page_write(FILE *out, struct json_object *json, struct sketch *sketch);

#endif /* SCHEDLAB_PICTURES_H */
