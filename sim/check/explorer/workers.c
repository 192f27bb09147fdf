// SPDX-License-Identifier: GPL-2.0-only
/*
 * One search on several cores.
 *
 * A state lives at fixed addresses, so a worker is a fork. It is given a block of
 * the frontier, makes the steps, checks the rules and writes down the successors.
 * The search takes those into its graph in the order in which it would have found
 * them itself. So the graph, and with it the verdict, the livelocks and the
 * counterexample, are the same for any number of workers.
 *
 * That holds only while a worker knows just what the search knows. If it learns
 * anything at all, or meets a failure or a limit, it exits. The search then expands
 * that block itself, meets the same, and later forks new workers.
 */
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "search.h"

/* Taking in the answers is about a quarter of all the work, so more would only wait. */
#define MAX_WORKERS 8

#define TRAYS_PER_WORKER 2 /* one to work on while the search empties the other */
#define TRAY_BYTES	 (16UL << 20) /* of which little is ever touched */
#define WORKER_BYTES	 (4L << 20) /* an estimate of what each one does touch */
#define PREFETCH_BYTES	 4096
#define RECENT_STATES	 (1U << 13)

/* Memory that the search shares with one worker. Each item is padded to whole words. */
struct tray {
	u64 steps;
	size_t used;
	/* The block. For each state, a parent and its leeway. */
	char question[TRAY_BYTES];
	/* For each state, its successors and an end. Each has a leeway, and may have a delta. */
	char answer[TRAY_BYTES];
};

struct parent_item {
	bool is_replaced; /* and no leeway follows */
};

struct successor_item {
	struct fingerprint print;
	u64 outcome; /* if at rest */
	u32 size; /* with all that follows it */
	u8 actor;
	bool is_end;
	bool has_core;
	bool at_rest;
};

/* Most steps that meet do so soon. This spares their second check and their second copy. */
struct recent_state {
	struct fingerprint core, whole;
	bool at_rest;
};

static struct worker {
	pid_t pid;
	int socket; /* a byte either way hands over the next tray */
} workers[MAX_WORKERS];

static unsigned int nr_workers;
static struct tray *trays;
static struct delta_coder answer_coder;

/* In the search: blocks given out and taken back, and the first that is not given out. */
static u64 nr_given, nr_taken;
static struct cursor next;

/* In a worker. */
static struct tray *my_tray;
static struct recent_state recent[RECENT_STATES];

static struct tray *tray_of(u64 number)
{
	return &trays[number % ((u64)nr_workers * TRAYS_PER_WORKER)];
}

static char *after(const void *item, size_t size)
{
	return (char *)item + ((size + 7) & ~7UL);
}

static char *put(char *out, const void *item, size_t size)
{
	return after(memcpy(out, item, size), size);
}

static char *put_leeway(char *out, struct leeway leeway)
{
	out = put(out, leeway.ops_used, sizeof(machine.ops_used));
	return put(out, leeway.history, history_size(leeway.history));
}

static const char *get_leeway(const char *in, struct leeway *leeway)
{
	leeway->ops_used = (const u8 *)in;
	leeway->history = (const struct history *)after(in, sizeof(machine.ops_used));
	return after(leeway->history, history_size(leeway->history));
}

static bool signal_peer(int socket)
{
	return send(socket, "", 1, MSG_NOSIGNAL) == 1;
}

static bool await_peer(int socket)
{
	char byte;

	return recv(socket, &byte, 1, 0) == 1;
}

static char *answer_end(void)
{
	size_t most = 2 * sizeof(struct successor_item) + sizeof(struct leeway_copy) +
		      DELTA_MAX_BYTES(MAX_IMAGE_BYTES);

	if (my_tray->used + most > TRAY_BYTES)
		_exit(0);
	return my_tray->answer + my_tray->used;
}

static void write_successor(u8 actor)
{
	static struct image core;
	struct successor_item *item = (struct successor_item *)answer_end();
	struct recent_state *known;
	struct fingerprint whole;
	char *out;

	state_save(&core);
	*item = (struct successor_item){ .print = state_fingerprint(&core), .actor = actor };
	whole = leeway_mix(item->print, leeway_now());
	known = &recent[item->print.high % RECENT_STATES];
	item->has_core = !fingerprints_equal(known->whole, whole);
	item->at_rest = fingerprints_equal(known->core, item->print) ? known->at_rest :
								       machine_check_state();
	if (item->at_rest)
		item->outcome = coverage_outcome();
	*known = (struct recent_state){ item->print, whole, item->at_rest };

	out = put_leeway(after(item, sizeof(*item)), leeway_now());
	if (item->has_core)
		out = after(out, (char *)delta_encode(&answer_coder, &core, (u16 *)out) - out);
	item->size = out - (char *)item;
	my_tray->used += item->size;
}

static void answer(void)
{
	static const struct successor_item end = { .size = sizeof(end), .is_end = true };
	static struct delta_coder reader;
	const struct block *block = (const struct block *)my_tray->question;
	const char *in = after(block, block->size);
	const u16 *delta = block->deltas;
	u64 steps_before = machine.nr_steps;

	my_tray->used = 0;
	delta_reset(&reader);
	delta_reset(&answer_coder);
	for (unsigned int i = 0; i < block->count; i++) {
		const struct parent_item *parent = (const struct parent_item *)in;
		struct leeway leeway;

		delta = delta_decode(&reader, delta);
		in = after(parent, sizeof(*parent));
		if (!parent->is_replaced) {
			in = get_leeway(in, &leeway);
			expand(&reader.decoded, leeway, false, write_successor);
		}
		my_tray->used = put(answer_end(), &end, sizeof(end)) - my_tray->answer;
	}
	my_tray->steps = machine.nr_steps - steps_before;
}

static void work(unsigned int index, int socket) __attribute__((noreturn));
static void work(unsigned int index, int socket)
{
	u64 known = lessons_learnt();

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (unsigned int i = 0; i <= index; i++)
		close(workers[i].socket);
	/* A fork has no timer for the watchdog. */
	faults_init();
	if (sigsetjmp(machine.escape, 0))
		_exit(0);

	for (u64 number = index; await_peer(socket); number += nr_workers) {
		my_tray = tray_of(number);
		answer();
		if (lessons_learnt() != known || machine.relearnt || !signal_peer(socket))
			break;
	}
	_exit(0);
}

static size_t trays_bytes(void)
{
	return sizeof(*trays) * TRAYS_PER_WORKER * nr_workers;
}

void workers_stop(void)
{
	if (!nr_workers)
		return;
	for (struct worker *worker = workers; worker < workers + nr_workers && worker->pid > 0;
	     worker++) {
		kill(worker->pid, SIGKILL);
		waitpid(worker->pid, NULL, 0);
		close(worker->socket);
		worker->pid = 0;
	}
	munmap(trays, trays_bytes());
	limits_charge(-WORKER_BYTES * nr_workers);
	nr_workers = 0;
}

static void start_worker(unsigned int index)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		machine_give_up(ESCAPE_LIMIT, "a worker cannot be started: try --jobs 1");
	workers[index].socket = ends[0];
	workers[index].pid = fork();
	if (workers[index].pid < 0)
		machine_give_up(ESCAPE_LIMIT, "a worker cannot be started: try --jobs 1");
	if (!workers[index].pid)
		work(index, ends[1]);
	close(ends[1]);
}

static void start_workers(struct cursor from)
{
	unsigned int count = limits.jobs < MAX_WORKERS ? limits.jobs : MAX_WORKERS;

	limits_charge(WORKER_BYTES * count);
	nr_workers = count;
	trays = mmap(NULL, trays_bytes(), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (trays == MAP_FAILED)
		machine_give_up(ESCAPE_LIMIT, "out of memory");
	for (unsigned int i = 0; i < count; i++)
		start_worker(i);
	nr_given = nr_taken = 0;
	next = from;
}

/* Returns false if the block does not fit, or the worker has gone. */
static bool give_next_block(void)
{
	const struct block *block = frontier_block(next.position);
	char *out = tray_of(nr_given)->question;
	const char *last = out + TRAY_BYTES - sizeof(u64) - sizeof(struct leeway_copy);

	if (block->size > TRAY_BYTES)
		return false;
	out = put(out, block, block->size);
	for (u32 state = next.state; state < next.state + block->count; state++) {
		struct parent_item parent = { graph_replacement(state) != NO_STATE };

		if (out > last)
			return false;
		out = put(out, &parent, sizeof(parent));
		if (!parent.is_replaced)
			out = put_leeway(out, graph_leeway(state));
	}
	if (!signal_peer(workers[nr_given % nr_workers].socket))
		return false;
	nr_given++;
	cursor_pass(&next, block);
	return true;
}

static void take_successor(const struct successor_item *item, u32 parent)
{
	struct leeway leeway;
	const char *delta = get_leeway(after(item, sizeof(*item)), &leeway);

	/* One that comes without its core has come before, so it has a cover. */
	if (item->has_core)
		delta_decode(&answer_coder, (const u16 *)delta);
	if (search_admit(parent, item->actor, item->print, leeway, &answer_coder.decoded) &&
	    item->at_rest)
		coverage_note_rest(item->outcome);
}

static const struct successor_item *item_at(const struct tray *tray, size_t offset)
{
	return (const struct successor_item *)(tray->answer + offset);
}

static void take_answer(const struct tray *tray, u32 parent)
{
	size_t ahead = 0;

	machine.nr_steps += tray->steps;
	totals.steps_by_workers += tray->steps;
	delta_reset(&answer_coder);
	for (size_t at = 0; at < tray->used; at += item_at(tray, at)->size) {
		for (; ahead < at + PREFETCH_BYTES && ahead < tray->used;
		     ahead += item_at(tray, ahead)->size)
			graph_prefetch(item_at(tray, ahead)->print);
		if (item_at(tray, at)->is_end) {
			graph_close_state();
			parent++;
		} else {
			take_successor(item_at(tray, at), parent);
		}
	}
}

bool workers_expand(struct cursor at, u32 level_end)
{
	if (!nr_workers)
		start_workers(at);
	/* The next depth is still being added to, and its states may yet be replaced. */
	while (nr_given - nr_taken < (u64)nr_workers * TRAYS_PER_WORKER && next.state < level_end &&
	       give_next_block())
		;
	if (nr_given == nr_taken || !await_peer(workers[nr_taken % nr_workers].socket)) {
		workers_stop();
		return false;
	}
	take_answer(tray_of(nr_taken++), at.state);
	return true;
}
