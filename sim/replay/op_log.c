// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each operation is stored as it lies in memory, and after it whatever it points
 * to. A boot and a halt are operations with types that op.h does not have.
 */
#include "op_log.h"

#include <stdlib.h>

#include "machines.h"

#define OP_LOG_BOOT ((enum op_type)0x100) /* @cpu is their number */
#define OP_LOG_HALT ((enum op_type)0x101)

struct op_store {
	struct op *ops;
	size_t capacity;
};

struct player {
	FILE *file;
	struct op_store in_interrupt, in_schedule;
	struct op schedule;
	uint64_t words[REPLAY_MAX_CPUS / 64];
};

static void put(FILE *file, const void *items, size_t size, size_t count)
{
	if (count)
		fwrite_unlocked(items, size, count, file);
}

void op_log_write_op(FILE *file, const struct op *op)
{
	put(file, op, sizeof(*op), 1);
	if (op->type == OP_AFFINITY)
		put(file, op->affinity.words, sizeof(uint64_t), op->affinity.nr_words);
	if (op->type == OP_SCHEDULE)
		put(file, op->schedule.inside.ops, sizeof(*op), op->schedule.inside.count);
	if (op->type != OP_INTERRUPT)
		return;
	put(file, op->interrupt.inside.ops, sizeof(*op), op->interrupt.inside.count);
	if (op->interrupt.schedule)
		op_log_write_op(file, op->interrupt.schedule);
}

void op_log_write_boot(FILE *file, uint32_t nr_cpus)
{
	op_log_write_op(file, &(struct op){ .type = OP_LOG_BOOT, .cpu = nr_cpus });
}

void op_log_write_halt(FILE *file, int64_t time)
{
	op_log_write_op(file, &(struct op){ .type = OP_LOG_HALT, .time = time });
}

static bool get(struct player *player, void *items, size_t size, size_t count)
{
	return !count || fread_unlocked(items, size, count, player->file) == count;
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
		if (op.type == OP_LOG_HALT)
			return machine->finish(op.time);
		machine_call.operation++;
		machine_call.line = op.line;
		if (!machine->execute(&op))
			break;
	}
	return false;
}

bool op_log_replay(FILE *file, uint64_t features_off, struct replay_counts *counts)
{
	const struct replay_options options = { .features_off = features_off };
	const struct machine *machine = loaded_machines[REPLAY_NEW];
	struct player player = { .file = file };
	bool good = fseek(file, 0, SEEK_SET) == 0;
	struct op boot;

	*counts = (struct replay_counts){ .highest_cid = REPLAY_NO_CID };
	machine_call = (struct machine_call){ .running = true, .variant = REPLAY_NEW };
	while (good && get_op(&player, &boot)) {
		good = machine->boot(REPLAY_NEW, boot.cpu, &options) &&
		       play_until_halt(&player, machine);
		machine->halt(counts);
	}
	machine_call.running = false;
	free(player.in_interrupt.ops);
	free(player.in_schedule.ops);
	return good && !ferror(file);
}
