/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts under machine_step(), as they see each other. */
#ifndef _CHECK_EXPLORER_H
#define _CHECK_EXPLORER_H

#include <stdarg.h>

#include "step.h"

/* memory.c: the bytes that make up a state. */

#define ARENA_BYTES	(160UL << 10)
#define STACK_BYTES	(16UL << 10)
#define MAX_IMAGE_BYTES (256UL << 10)

extern char check_state_start[];

struct check_memory {
	char arena[ARENA_BYTES];
	char stacks[MAX_CONTEXTS][STACK_BYTES];
};

extern struct check_memory check_memory;

static inline char *stack_top(unsigned int context)
{
	return check_memory.stacks[context] + STACK_BYTES;
}

static inline bool in_state(uintptr_t address)
{
	return address >= (uintptr_t)check_state_start && address < (uintptr_t)(&check_memory + 1);
}

/* The context whose stack holds @address, which is in the state, or HOST_CONTEXT. */
static inline unsigned int stack_owner(uintptr_t address)
{
	uintptr_t stacks = (uintptr_t)check_memory.stacks;

	return address >= stacks ? (address - stacks) / STACK_BYTES : HOST_CONTEXT;
}

void memory_init(void);
void *arena_carve(size_t size);

/* Room for the checked code's own data. None of it is in a state before state_add(). */
void *arena_reserve(size_t size);
void stack_clear_unused(unsigned int context);
void stack_note_depth(unsigned int bytes);
void stack_clear_always(void);

/* The statics and the arena, in whole lines. */
size_t state_fixed_size(void);

/* image.c: copies of a state. */

#define CHUNK_BYTES 32UL
#define LINE_BYTES  64UL

struct image {
	size_t size; /* a multiple of 8 */
	u64 words[MAX_IMAGE_BYTES / 8];
};

/* The word before each stack in an image. */
#define STACK_LABEL(context, bytes) ((u64)(context) << 32 | (bytes))

/* From now on these bytes belong to a state. They were zero in all that were saved before. */
void state_add(const void *start, size_t size);

/* Equal states have equal images, whenever they are saved. */
void state_save(struct image *image);
void state_restore(const struct image *image);

/* The same, if nothing has changed the state since it was last saved or restored. */
void state_switch(const struct image *image);

/* catalogue.c */

const struct scenario *catalogue_find(const char *name);
void catalogue_print(void);

/* budget.c. An operation is an index into machine.ops. What is owed costs nothing. */

void budget_init(void);
bool budget_allows(unsigned int op);
void budget_spend(unsigned int op);

/* It has no limit. */
bool budget_may_be_owed(unsigned int op);

/* It is neither one of the kernel's own operations nor the end of a phase. */
bool budget_is_workload(unsigned int op);

/* guards.c: which accesses another context could come between. */

struct shadow {
	u32 patterns; /* the accesses that have begun here */
	u8 object; /* index plus one */
	u8 lock; /* index plus one */
	u8 location; /* of the weak model, plus one */
	bool is_percpu_variable;
};

extern struct shadow *shadows;

static inline struct shadow *shadow_of(uintptr_t address)
{
	return &shadows[address - (uintptr_t)check_state_start];
}

bool guards_access_is_visible(uintptr_t address, size_t size, bool write);

/* heap.c */

struct object {
	char *start;
	size_t size;
	const char *type;
	bool percpu;
	bool is_task;
	bool ever_freed; /* in any state of the search */
	u8 context; /* of a task */
};

void heap_init(void);
void *heap_alloc(size_t size, const char *type, bool percpu);
void heap_free(uintptr_t address, bool percpu);
const struct object *heap_object(const void *ptr);
const struct object *heap_object_at(unsigned int index);
void heap_check_alive(unsigned int object);
bool heap_may_be_freed(uintptr_t address);
bool heap_is_unpublished(unsigned int object);
void heap_publish_all(void);
void heap_publish(u64 pointer);
char *percpu_unit(unsigned int cpu);
size_t percpu_unit_bytes(void);

/* Fails if @address is in the per-CPU data of a CPU that the machine does not have. */
void percpu_check_exists(uintptr_t address);

/* locks.c */

#define MAX_LOCKS 64

void lock_init(struct layer_lock *lock, const char *name);
bool lock_blocks(const struct frame *frame);
bool lock_is_ordered(const struct frame *frame);
bool lock_is_mutex(const struct frame *frame);
bool lock_is_tried(const struct frame *frame);
void lock_note_try(const struct frame *frame);
void lock_acquire(const struct frame *frame);
void lock_release(const struct frame *frame);
const struct layer_lock *lock_at(unsigned int index);

/* access.c */

static inline bool call_is_access(unsigned int call)
{
	return call <= CALL_CMPXCHG;
}

static inline bool call_is_plain(unsigned int call)
{
	return call <= CALL_PLAIN_WRITE;
}

static inline bool call_writes(unsigned int call)
{
	return call != CALL_PLAIN_READ && call != CALL_LOAD;
}

/* The layer's memset() and memmove() say who called them. */
static inline uintptr_t access_caller(const struct frame *frame)
{
	return call_is_plain(frame_call(frame)) && frame->c ? frame->c : frame->pc;
}

u64 memory_read(uintptr_t address, size_t size);
void memory_write(uintptr_t address, size_t size, u64 value);
bool access_updates(const struct frame *frame, u64 old, u64 *value);
bool access_is_tracked(const struct frame *frame);
void access_check_race(const struct frame *frame);
u64 access_perform(const struct frame *frame, bool visible);
void finish_plain_access(void);

/* poison.c */

/* What -ftrivial-auto-var-init=pattern fills with. One compiler builds all of a program. */
#ifdef __clang__
#define VARIABLE_FILL 0xaa
#else
#define VARIABLE_FILL 0xfe
#endif

#define POISON_WORD(byte) ((byte)*0x0101010101010101ULL)

/* The address of a read that awaits its verdict, or zero. */
extern uintptr_t poisoned_read;

void poison_note_access(const struct frame *frame, u64 value);
void poison_judge_read(const struct frame *next);
void poison_check_pointer(uintptr_t address);

/* After each access. Only a marked one has found @value. */
static inline void poison_watch(const struct frame *frame, u64 value)
{
	u8 byte = value;

	if (call_is_plain(frame_call(frame)) && frame_size(frame))
		byte = *(const u8 *)frame->a;
	if (byte == VARIABLE_FILL || byte == ENV_POISON)
		poison_note_access(frame, value);
}

/* Before each call, and with NULL wherever checked code has ended without one. */
static inline void poison_settle(const struct frame *next)
{
	if (poisoned_read)
		poison_judge_read(next);
}

/* weak.c */

u64 weak_access(const struct frame *frame);
void weak_undo_stale_read(void);
void weak_fence(int order);
void weak_lock(unsigned int lock);
void weak_unlock(unsigned int lock);
void weak_send_irq(unsigned int cpu);
void weak_take_irq(void);
void weak_forget_history(void);
void weak_forget_object(uintptr_t start, size_t size);
void weak_end_grace_period(const struct object *object);

/* story.c: a record of a replay, for people. All do nothing unless it is on. */

extern bool story_on;

void story_loop(void);
void story_begin(const struct check_op *op, unsigned int arg);
void story_call(const struct frame *frame, bool visible, u64 found);
void story_finish_plain_write(void);
void story_print(void);

/* coverage.c */

bool coverage_reached(const char *what);

/* Of the machine's state, which is at rest. */
u64 coverage_outcome(void);
void coverage_note_rest(u64 outcome);

/* The different outcomes of the states at rest, in ascending order. */
const u64 *coverage_outcomes(size_t *count);

/* findings.c: what a search meets and goes on from. */

void findings_add_race(const struct frame *one, const struct frame *other);

/* Returns false unless @rule is a policy rule that only gives a note. */
bool findings_add_note(const char *rule, const char *fmt, va_list args);
bool findings_is_policy(const char *rule);
bool findings_avoid(const char *bug);
void findings_print(void);

/* random.c */

unsigned int random_choice(unsigned int n);

/* faults.c */

void faults_init(void);

/*
 * Does not return if more can be said of @address than that it is wild, such as that it belongs
 * to a symbol that a Linux tree's code uses and nothing defines.
 */
void faults_check_address(uintptr_t address);

/* Zeroed. Running out ends the search as incomplete. */
void *explorer_alloc(size_t bytes);

#endif /* _CHECK_EXPLORER_H */
