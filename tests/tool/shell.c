#include "shell.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = SCRATCH_FOLDER "/tool-XXXXXX";

void enter_scratch_folder(void)
{
    char *path;
    cr_assert(mkdtemp(folder) && chdir(folder) == 0 && asprintf(&path, "%s:%s", BUILD_FOLDER, getenv("PATH")) > 0);
    setenv("PATH", path, 1);
    setenv("TWILL_DEVICE", "reference", 1);
    free(path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void leave_scratch_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void write_file(const char *name, const char *text)
{
    FILE *file = fopen(name, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void read_file(const char *name, char *text, size_t size)
{
    FILE *file = fopen(name, "r");
    cr_assert_not_null(file);
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
}

const outcome *shell(const char *command)
{
    static outcome done;
    write_file(".command", command);
    done.status = WEXITSTATUS(system("sh .command >.out 2>.err"));
    read_file(".out", done.out, sizeof done.out);
    read_file(".err", done.err, sizeof done.err);
    return &done;
}
