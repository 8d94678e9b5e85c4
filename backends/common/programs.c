#include "programs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_program(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, X_OK) == 0;
}

// Unlike a shell, it does not take an empty entry of PATH for the current folder.
bool tw_find_program(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path);
    const char *folders = secure_getenv("PATH");
    for (folders = folders ? folders : TW_DEFAULT_PATH; *folders;) {
        int length = (int)strcspn(folders, ":");
        if (length && snprintf(path, PATH_MAX, "%.*s/%s", length, folders, name) < PATH_MAX && is_program(path))
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}
