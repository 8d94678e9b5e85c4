#include "guard.h"

#include "support/fork.h"

#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

// How many shared objects the process had before the first guard. The loader lists them in the order of loading.
static size_t host_objects;
static pthread_once_t host_objects_once = PTHREAD_ONCE_INIT;

static int visit_objects(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
    tw_forks_delay();
    int result = dl_iterate_phdr(visit, data);
    tw_forks_allow();
    return result;
}

static int count_object(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)object, (void)size;
    ++*(size_t *)count;
    return 0;
}

static void count_host_objects(void)
{
    visit_objects(count_object, &host_objects);
}

typedef struct {
    uintptr_t address;
    size_t objects_before;
} code_search;

static int find_code(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    code_search *search = data;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && search->address - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return 1;
    }
    search->objects_before++;
    return 0;
}

// Another thread may set a handler while a guard is open, and that one must stay. A vendor's is told from it by where
// its code lies.
static bool is_vendors(const struct sigaction *action)
{
    code_search search = {.address = (uintptr_t)action->sa_handler};
    return visit_objects(find_code, &search) && search.objects_before >= host_objects;
}

static void restore_signals(const tw_guard *guard)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != guard->actions[number].sa_handler &&
            is_vendors(&now))
            sigaction(number, &guard->actions[number], NULL);
    }
    stack_t now;
    if (sigaltstack(NULL, &now) == 0 && now.ss_sp != guard->signal_stack.ss_sp)
        sigaltstack(&guard->signal_stack, NULL);
}

static void restore_limit(int resource, const struct rlimit *before)
{
    struct rlimit now;
    if (getrlimit((__rlimit_resource_t)resource, &now) == 0 && now.rlim_cur != before->rlim_cur)
        setrlimit((__rlimit_resource_t)resource, before);
}

void tw_guard_enter(tw_guard *guard)
{
    pthread_once(&host_objects_once, count_host_objects);
    *guard = (tw_guard){0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &guard->actions[number]);
    sigaltstack(NULL, &guard->signal_stack);
    getrlimit(RLIMIT_STACK, &guard->stack_limit);
    getrlimit(RLIMIT_NOFILE, &guard->file_limit);
    fegetenv(&guard->float_mode);
    fesetenv(FE_DFL_ENV);
    guard->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    guard->thread_locale = uselocale(guard->c_locale);
}

void tw_guard_leave(const tw_guard *guard)
{
    uselocale(guard->thread_locale);
    if (guard->c_locale)
        freelocale(guard->c_locale);
    fesetenv(&guard->float_mode);
    restore_limit(RLIMIT_NOFILE, &guard->file_limit);
    restore_limit(RLIMIT_STACK, &guard->stack_limit);
    restore_signals(guard);
}
