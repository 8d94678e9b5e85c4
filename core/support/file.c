// Whole reads, and whole writes that raise no signal.
#include "support/file.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

int tw_file_write(int file, size_t offset, const void *data, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur)
        return EFBIG;
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file, (const char *)data + done, size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return errno;
        done += written < 0 ? 0 : (size_t)written;
    }
    return 0;
}

int tw_file_read_at(int file, size_t offset, void *data, size_t *size)
{
    for (size_t done = 0; done < *size;) {
        ssize_t got = pread(file, (char *)data + done, *size - done, (off_t)(offset + done));
        if (got < 0 && errno != EINTR)
            return errno;
        if (got == 0)
            *size = done;
        done += got < 0 ? 0 : (size_t)got;
    }
    return 0;
}
