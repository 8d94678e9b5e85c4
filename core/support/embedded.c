#include "support/embedded.h"

#include <string.h>

const tw_embedded_file *tw_embedded_find(const char *path)
{
    for (const tw_embedded_file *file = tw_embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}
