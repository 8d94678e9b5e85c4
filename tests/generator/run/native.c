// Runs a module as ordinary C, built by the host's compiler, on dense copies of its views.
#include "run.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool save(const char *path, const gen_module *module)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    fprintf(file, "%s%s%s", gen_file("native.h"), module->source, gen_file("native_launch.h"));
    return fclose(file) == 0;
}

// Without -frounding-math, gcc turns 0.0 - (double)i into -(double)i even at -O0.
static bool compile(char *source, char *library)
{
    char *command[] = {"cc",
                       "-w",
                       "-pipe",
                       "-shared",
                       "-fPIC",
                       "-fwrapv",
                       "-fsigned-char",
                       "-ffp-contract=off",
                       "-frounding-math",
                       "-Wno-packed-bitfield-compat",
                       "-o",
                       library,
                       source,
                       "-lm",
                       NULL};
    pid_t child;
    int status;
    return posix_spawnp(&child, *command, NULL, NULL, command, environ) == 0 && waitpid(child, &status, 0) == child &&
           status == 0;
}

void *gen_native_build(tw_arena *arena, const gen_module *module)
{
    char folder[] = "/tmp/twill-generated-XXXXXX";
    if (!mkdtemp(folder))
        return NULL;
    char *source = tw_arena_format(arena, "%s/module.c", folder);
    char *path = tw_arena_format(arena, "%s/module.so", folder);
    void *library = save(source, module) && compile(source, path) ? dlopen(path, RTLD_NOW) : NULL;
    remove(source);
    remove(path);
    remove(folder);
    return library;
}

static size_t dense_size(const tw_view *view)
{
    return (size_t)(view->shape[0] * (view->rank == 2 ? view->shape[1] : 1)) * view->element.size;
}

static void move_elements(const tw_view *view, unsigned char *image, unsigned char *dense, bool to_dense)
{
    int64_t columns = view->rank == 2 ? view->shape[1] : 1;
    for (int64_t row = 0; row < view->shape[0]; row++) {
        for (int64_t column = 0; column < columns; column++, dense += view->element.size) {
            unsigned char *element = image + view->offset + row * view->strides[0] + column * view->strides[1];
            memcpy(to_dense ? dense : element, to_dense ? element : dense, view->element.size);
        }
    }
}

gen_outcome gen_native_launch(tw_arena *arena, void *library, const tw_signature *kernel, const gen_launch *launch,
                              const gen_outcome *inputs, const tw_view *views)
{
    gen_outcome outcome = *inputs;
    void *values[P_COUNT];
    bool is_copied[P_COUNT];
    for (gen_param p = 0; p < P_COUNT; p++) {
        bool is_alias = p == P_ALIAS && launch->aliased;
        is_copied[p] = kernel->params[p].rank && !is_alias;
        values[p] = is_alias ? values[P_OUT] : inputs->images[p].bytes;
        if (is_copied[p]) {
            values[p] = tw_arena_alloc(arena, dense_size(&views[p]), 1);
            move_elements(&views[p], inputs->images[p].bytes, values[p], true);
        }
    }
    void (*run)(const int64_t *, void *const *, const int64_t *);
    *(void **)&run = dlsym(library, "launch");
    run(launch->grid, values, (int64_t[]){launch->arguments[P_A].value, launch->arguments[P_B].value});
    for (gen_param p = P_SUMS; p < P_COUNT; p++) {
        if (is_copied[p]) {
            gen_image *image = &outcome.images[p];
            image->bytes = tw_arena_copy(arena, image->bytes, gen_image_size(image, &kernel->params[p]));
            move_elements(&views[p], image->bytes, values[p], false);
        }
    }
    return outcome;
}
