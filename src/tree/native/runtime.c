// SPDX-License-Identifier: GPL-2.0-only
/* The checker's runtime on real threads: per-CPU areas, memory, interrupts and stacks. */
#include <linux/sched/task_stack.h>

#include <runtime.h>

/* The runtime knows a set of CPUs as one word, so it is widened as a task is made. */
static unsigned int allowed_to_children;

static void fork_with_affinity(struct task_struct *task)
{
	cpumask_clear(&task->cpus_mask);
	bitmap_set(cpumask_bits(&task->cpus_mask), 0, allowed_to_children);
	task->nr_cpus_allowed = allowed_to_children;
	tree_sched_fork(task);
}

#define tree_sched_fork fork_with_affinity

#include "../runtime/absent.c"
#include "../runtime/cpus.c"
#include "../runtime/deferred.c"
#include "../runtime/tasks.c"

/* Only the pages that are used take memory. */
#define BYTES_FOR_A_CPU (64UL << 10)
#define OTHER_BYTES	(4UL << 20)

/* For alloc_percpu(), after the variables. */
#define DYNAMIC_PERCPU_BYTES PAGE_SIZE

extern char __start_env_percpu[], __stop_env_percpu[];

unsigned long __per_cpu_offset[NR_CPUS];
unsigned long volatile jiffies;

#if HAVE_pcpu_hot
DEFINE_PER_CPU_ALIGNED(struct pcpu_hot, pcpu_hot) = { .preempt_count = PREEMPT_ENABLED };
DEFINE_PER_CPU_READ_MOSTLY(unsigned long, this_cpu_off);
#else
DEFINE_PER_CPU_CACHE_HOT(struct task_struct *, current_task);
DEFINE_PER_CPU_CACHE_HOT(typeof(__preempt_count), __preempt_count) = PREEMPT_ENABLED;
DEFINE_PER_CPU_CACHE_HOT(int, cpu_number);
DEFINE_PER_CPU_CACHE_HOT(unsigned long, this_cpu_off);
#endif

DEFINE_PER_CPU(unsigned long, native_flags);
DEFINE_PER_CPU(unsigned long, native_cr3);
DEFINE_PER_CPU(u64, native_msr);

static DEFINE_PER_CPU_ALIGNED(
	struct { unsigned long vectors ____cacheline_aligned; }, raised);

struct cpuinfo_x86 boot_cpu_data;

/* For cpumask_of(). */
#define ROWS_2(n)            \
	{ BIT(n) },          \
	{                    \
		BIT((n) + 1) \
	}
#define ROWS_8(n)  ROWS_2(n), ROWS_2((n) + 2), ROWS_2((n) + 4), ROWS_2((n) + 6)
#define ROWS_32(n) ROWS_8(n), ROWS_8((n) + 8), ROWS_8((n) + 16), ROWS_8((n) + 24)
const unsigned long cpu_bit_bitmap[BITS_PER_LONG + 1][BITS_TO_LONGS(NR_CPUS)] = { { 0 },
										  ROWS_32(0),
										  ROWS_32(32) };

static char *free_memory, *end_of_memory;
static char *free_percpu_room, *end_of_percpu_room;

static void *take(char **room, const char *end, size_t size, size_t alignment)
{
	char *taken = PTR_ALIGN(*room, alignment);

	if (taken + size > end)
		return NULL;
	*room = taken + size;
	return taken;
}

void *native_alloc(size_t size)
{
	return take(&free_memory, end_of_memory, size, SMP_CACHE_BYTES);
}

void __percpu *pcpu_alloc_noprof(size_t size, size_t align, bool reserved, gfp_t flags)
{
	return (void __percpu *)(uintptr_t)take(&free_percpu_room, end_of_percpu_room, size, align);
}

bool alloc_cpumask_var_node(cpumask_var_t *mask, gfp_t flags, int node)
{
	*mask = native_alloc(cpumask_size());
	return *mask;
}

void layer_enter_cpu(unsigned int cpu)
{
	host_set_gs(per_cpu_offset(cpu));
}

void layer_raise_irq(unsigned int cpu, unsigned int vector)
{
	set_bit(vector, &per_cpu(raised.vectors, cpu));
}

void native_poll_interrupts(void)
{
	unsigned long *pending = this_cpu_ptr(&raised.vectors);

	if (!READ_ONCE(*pending))
		return;
	for (unsigned long vectors = xchg(pending, 0); vectors; vectors &= vectors - 1)
		adapter_interrupt(__ffs(vectors), true);
}

/* As in a kernel, each is a whole number of pages. */
static void set_up_percpu_areas(unsigned int nr_cpus)
{
	size_t static_bytes = __stop_env_percpu - __start_env_percpu;
	size_t bytes = PAGE_ALIGN(static_bytes + DYNAMIC_PERCPU_BYTES);

	free_percpu_room = __stop_env_percpu;
	end_of_percpu_room = __start_env_percpu + bytes;
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++) {
		char *area = take(&free_memory, end_of_memory, bytes, PAGE_SIZE);

		BUG_ON(!area);
		memcpy(area, __start_env_percpu, static_bytes);
		__per_cpu_offset[cpu] = area - __start_env_percpu;
		per_cpu(this_cpu_off, cpu) = __per_cpu_offset[cpu];
		per_cpu(native_hot(cpu_number), cpu) = cpu;
	}
}

#define SET_FEATURE(feature, unused) set_cpu_cap(&boot_cpu_data, feature);

int env_boot(unsigned int nr_cpus, u64 unused)
{
	size_t bytes = OTHER_BYTES + nr_cpus * BYTES_FOR_A_CPU;

	free_memory = host_boot(bytes);
	if (!free_memory)
		return -ENOMEM;
	end_of_memory = free_memory + bytes;
	set_up_percpu_areas(nr_cpus);
	NATIVE_FEATURES(SET_FEATURE, 0)

	allowed_to_children = nr_cpus;
	bitmap_set(cpumask_bits(&__cpu_possible_mask), 0, nr_cpus);
	bitmap_set(cpumask_bits(&__cpu_present_mask), 0, nr_cpus);
	layer_enter_cpu(0);
	adapter_boot(adapter_possible_cpus());
#if HAVE___num_possible_cpus
	__num_possible_cpus = nr_cpus;
#endif
	while (adapter_work_is_pending())
		adapter_run_work();
	return 0;
}

/* Only the checker reads what an adapter keeps for each task. */
unsigned int check_task_number(const struct task_struct *task)
{
	return 0;
}

struct task_struct *new_process(unsigned int allowed)
{
	allowed_to_children = allowed;
	return adapter_fork(NULL, SPAWN_PROCESS);
}

struct task_struct *new_thread(struct task_struct *parent)
{
	struct task_struct *task;

	allowed_to_children = parent->nr_cpus_allowed;
	task = adapter_fork(parent, SPAWN_THREAD);
	/* A loop may run it without schedule(). Whoever waits for its mutex is to spin. */
	task->on_cpu = 1;
	return task;
}

/* Returns @prev, on the other stack. */
struct task_struct *native_switch_stacks(struct task_struct *prev, unsigned long *save,
					 unsigned long load);
void native_first_return(void);

#define SAVED_REGISTERS 6

asm(".pushsection .text\n"
    ".globl native_switch_stacks, native_first_return\n"
    ".type native_switch_stacks, @function\n"
    "native_switch_stacks:\n"
    ".irp reg, rbx, rbp, r12, r13, r14, r15\n push %\\reg\n.endr\n"
    "	mov %rsp, (%rsi)\n"
    "	mov %rdx, %rsp\n"
    ".irp reg, r15, r14, r13, r12, rbp, rbx\n pop %\\reg\n.endr\n"
    "	mov %rdi, %rax\n"
    "	ret\n"
    "native_first_return:\n"
    "	call schedule_tail\n"
    "	call *%r15\n"
    ".popsection");

DOES_NOTHING(calculate_sigpending);

void give_stack(struct task_struct *task, void (*function)(void))
{
	unsigned long *top = native_alloc(THREAD_SIZE) + THREAD_SIZE;

	top[-1] = (unsigned long)native_first_return;
	top[-1 - SAVED_REGISTERS] = (unsigned long)function;
	task->thread.sp = (unsigned long)&top[-1 - SAVED_REGISTERS];
}

struct task_struct *__switch_to_asm(struct task_struct *prev, struct task_struct *next)
{
	layer_set_current(next);
	if (!next->thread.sp)
		return prev;
	return native_switch_stacks(prev, &prev->thread.sp, next->thread.sp);
}
