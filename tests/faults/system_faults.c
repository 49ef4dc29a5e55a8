/* Makes one request to the system fail, and says so on standard error:
 *   MEMORY_FAULT=N  the Nth allocation, by the program or any library
 *   CALL_FAULT=N    the Nth call that makes a thread, or opens, names or finishes a file
 *   WRITE_FAULT=N   the first write that would take a file past N bytes
 * A crash prints its stack, unless a sanitizer will. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

static atomic_long allocations_left, calls_left;

static _Thread_local bool is_exempt
    __attribute__((tls_model("initial-exec"))); /* needs no malloc */

static void announce(void *caller)
{
    Dl_info found = {0};
    char words[300];
    snprintf(words, sizeof words, "[fault] in %.250s\n",
             caller && dladdr(caller, &found) ? found.dli_fname : "a write");
    (void)!write(STDERR_FILENO, words, strlen(words));
}

static bool is_due(atomic_long *left, int cause, void *caller)
{
    if (is_exempt || --*left != 0)
        return false;
    announce(caller);
    errno = cause;
    return true;
}

/* `real` is kept, as dlsym() is slow. */
#define FAILING(type, name, parameters, arguments, left, cause, failure)                         \
    type name parameters                                                                         \
    {                                                                                            \
        static __typeof__(&(name)) _Atomic real;                                                 \
        if (!real)                                                                               \
            real = dlsym(RTLD_NEXT, #name);                                                      \
        return is_due(&(left), cause, __builtin_return_address(0)) ? (failure) : real arguments; \
    }
#define ALLOCATION(...) FAILING(void *, __VA_ARGS__, allocations_left, ENOMEM, NULL)
#define OPENING(type, ...) FAILING(type, __VA_ARGS__, calls_left, EMFILE, NULL)
#define CALL(...) FAILING(int, __VA_ARGS__, calls_left, EIO, -1)

// clang-format off
ALLOCATION(malloc, (size_t size), (size))
ALLOCATION(calloc, (size_t count, size_t size), (count, size))
ALLOCATION(realloc, (void *old, size_t size), (old, size))
OPENING(FILE *, fopen64, (const char *path, const char *mode), (path, mode))
OPENING(FILE *, fdopen, (int descriptor, const char *mode), (descriptor, mode))
OPENING(DIR *, opendir, (const char *path), (path))
CALL(mkdir, (const char *path, mode_t mode), (path, mode))
CALL(mkstemp64, (char *pattern), (pattern))
CALL(fsync, (int descriptor), (descriptor))
CALL(rename, (const char *from, const char *to), (from, to))
CALL(linkat, (int a, const char *from, int b, const char *to, int flags), (a, from, b, to, flags))
FAILING(int, pthread_create, (pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *),
        void *context), (thread, how, run, context), calls_left, EAGAIN, EAGAIN)
// clang-format on

/* The sanitizers call this as each thread starts, and cannot bear its failure. */
int pthread_getattr_np(pthread_t thread, pthread_attr_t *found)
{
    int (*real)(pthread_t, pthread_attr_t *) = dlsym(RTLD_NEXT, "pthread_getattr_np");
    is_exempt = true;
    int code = real(thread, found);
    is_exempt = false;
    return code;
}

/* stdio's writes cannot be intercepted, so a size limit stops one, and is then lifted. */
static void lift_limit(int number)
{
    (void)number;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    announce(NULL);
}

sighandler_t signal(int number, sighandler_t handler)
{
    sigaction(number, &(struct sigaction){.sa_handler = number == SIGXFSZ ? lift_limit : handler},
              NULL);
    return SIG_DFL;
}

static _Unwind_Reason_Code print_frame(struct _Unwind_Context *frame, void *count)
{
    Dl_info found;
    char words[300];
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    bool known = dladdr((void *)_Unwind_GetIP(frame), &found);
    snprintf(words, sizeof words, "#%d (%.250s)\n", (*(int *)count)++,
             known ? found.dli_fname : "");
    (void)!write(STDERR_FILENO, words, strlen(words));
    return _URC_NO_REASON;
}

/* Not by backtrace(), which allocates. */
static void print_stack(int number)
{
    _Unwind_Backtrace(print_frame, &(int){0});
    raise(number);
}

static void watch_for_crashes(void)
{
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction present;
        if (sigaction(numbers[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(numbers[i],
                      &(struct sigaction){.sa_handler = print_stack, .sa_flags = SA_RESETHAND},
                      NULL);
    }
}

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : -1;
}

__attribute__((constructor)) static void arm(void)
{
    watch_for_crashes();
    if (setting("WRITE_FAULT") >= 0)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)setting("WRITE_FAULT"), RLIM_INFINITY});
    calls_left = setting("CALL_FAULT");
    allocations_left = setting("MEMORY_FAULT");
}
