// Usage: host SELECTOR PLUGIN PLUGIN
// Loads two plugins so that each can see the other's symbols, runs both, unloads the first and runs the second again.
#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static int run(void *plugin, const char *selector)
{
    union {
        void *address;
        int (*function)(const char *);
    } compute = {plugin ? dlsym(plugin, "compute") : NULL};
    if (!compute.address)
        puts(dlerror());
    return !compute.address || compute.function(selector);
}

// An unloaded library must have left no handler behind.
static int fork_once(void)
{
    int ending = 1;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return waitpid(child, &ending, 0) != child || ending != 0;
}

int main(int count, char **words)
{
    if (count != 4)
        return 2;
    void *first = dlopen(words[2], RTLD_NOW | RTLD_GLOBAL), *second = dlopen(words[3], RTLD_NOW | RTLD_GLOBAL);
    return run(first, words[1]) || run(second, words[1]) || dlclose(first) || run(second, words[1]) ||
           dlclose(second) || fork_once();
}
