// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each operation is stored as it lies in memory, and after it whatever it points
 * to. A boot and a halt are operations with types that op.h does not have.
 */
#include "tape.h"

#include <stdlib.h>

#include "machine/machine.h"

#define TAPE_BOOT ((enum op_type)0x100) /* @cpu is their number */
#define TAPE_HALT ((enum op_type)0x101)

struct op_store {
	struct op *ops;
	size_t capacity;
};

struct player {
	FILE *tape;
	struct op_store in_interrupt, in_schedule;
	struct op schedule;
	uint64_t words[REPLAY_MAX_CPUS / 64];
};

static void put(FILE *tape, const void *items, size_t size, size_t count)
{
	if (count)
		fwrite_unlocked(items, size, count, tape);
}

void tape_write_op(FILE *tape, const struct op *op)
{
	put(tape, op, sizeof(*op), 1);
	if (op->type == OP_AFFINITY)
		put(tape, op->affinity.words, sizeof(uint64_t), op->affinity.nr_words);
	if (op->type == OP_SCHEDULE)
		put(tape, op->schedule.inside.ops, sizeof(*op), op->schedule.inside.count);
	if (op->type != OP_INTERRUPT)
		return;
	put(tape, op->interrupt.inside.ops, sizeof(*op), op->interrupt.inside.count);
	if (op->interrupt.schedule)
		tape_write_op(tape, op->interrupt.schedule);
}

void tape_write_boot(FILE *tape, uint32_t nr_cpus)
{
	tape_write_op(tape, &(struct op){ .type = TAPE_BOOT, .cpu = nr_cpus });
}

void tape_write_halt(FILE *tape, int64_t time)
{
	tape_write_op(tape, &(struct op){ .type = TAPE_HALT, .time = time });
}

static bool get(struct player *player, void *items, size_t size, size_t count)
{
	return !count || fread_unlocked(items, size, count, player->tape) == count;
}

static bool get_list(struct player *player, struct op_list *list, struct op_store *store)
{
	if (list->count > store->capacity) {
		free(store->ops);
		store->ops = calloc(list->count, sizeof(struct op));
		store->capacity = store->ops ? list->count : 0;
		if (!store->ops)
			return false;
	}
	list->ops = store->ops;
	return get(player, store->ops, sizeof(struct op), list->count);
}

static bool get_op(struct player *player, struct op *op)
{
	if (!get(player, op, sizeof(*op), 1))
		return false;

	switch (op->type) {
	case OP_AFFINITY:
		op->affinity.words = player->words;
		return op->affinity.nr_words <= REPLAY_MAX_CPUS / 64 &&
		       get(player, player->words, sizeof(uint64_t), op->affinity.nr_words);
	case OP_SCHEDULE:
		return get_list(player, &op->schedule.inside, &player->in_schedule);
	case OP_INTERRUPT:
		if (!get_list(player, &op->interrupt.inside, &player->in_interrupt))
			return false;
		if (!op->interrupt.schedule)
			return true;
		op->interrupt.schedule = &player->schedule;
		return get_op(player, &player->schedule);
	default:
		return true;
	}
}

static bool play_until_halt(struct player *player, const struct machine *machine)
{
	struct op op;

	while (get_op(player, &op)) {
		if (op.type == TAPE_HALT)
			return machine->finish(op.time);
		if (!machine->execute(&op))
			break;
	}
	return false;
}

bool tape_replay(FILE *tape, uint64_t features_off, struct replay_counts *counts)
{
	const struct replay_options options = { .features_off = features_off };
	const struct machine *machine = schedlab_new_machine();
	struct player player = { .tape = tape };
	bool good = fseek(tape, 0, SEEK_SET) == 0;
	struct op boot;

	*counts = (struct replay_counts){ .highest_cid = REPLAY_NO_CID };
	while (good && get_op(&player, &boot)) {
		good = machine->boot(boot.cpu, &options) && play_until_halt(&player, machine);
		machine->halt(counts);
	}
	free(player.in_interrupt.ops);
	free(player.in_schedule.ops);
	return good && !ferror(tape);
}
