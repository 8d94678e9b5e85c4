// The disk cache: a folder with a file for each key, which holds a checksum and then the data.
//
// Entries are native code, so the folder and the file must be the user's alone. Both are checked after they are opened,
// and a file is used from memory, so nothing can be swapped in between. Files appear by rename, so they appear whole.
#include "cache.h"

#include "support/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_MEGABYTES = 256, MAX_ENTRIES = 4096, KEY_DIGITS = 32, NAME_SIZE = 80 };

static const char suffix[] = ".twill";

tw_hash tw_cache_key(tw_hash code, const char *compiler)
{
    return tw_hash_string(tw_hash_string(code, compiler), tw_version());
}

// ---- The folder ----

static const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static bool find_folder(char path[PATH_MAX])
{
    const char *own = setting("TWILL_CACHE"), *shared = setting("XDG_CACHE_HOME"), *home = setting("HOME");
    int length = own      ? snprintf(path, PATH_MAX, "%s", own)
                 : shared ? snprintf(path, PATH_MAX, "%s/twill", shared)
                 : home   ? snprintf(path, PATH_MAX, "%s/.cache/twill", home)
                          : 0;
    return length > 0 && length < PATH_MAX;
}

// A step that fails shows when the folder is opened.
static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
}

static bool is_private(int file, struct stat *about)
{
    return fstat(file, about) == 0 && about->st_uid == geteuid() && !(about->st_mode & (S_IWGRP | S_IWOTH));
}

static int open_folder(bool create)
{
    char path[PATH_MAX];
    if (!find_folder(path))
        return -1;
    if (create)
        make_folders(path);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat about;
    if (folder < 0 && create) {
        tw_log("cannot use the cache %s: %m", path);
    } else if (folder >= 0 && !is_private(folder, &about)) {
        tw_log("not using the cache %s, since another user can write to it", path);
        close(folder);
        return -1;
    }
    return folder;
}

static void name_entry(tw_hash key, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "%016" PRIx64 "%016" PRIx64 "%s", key.words[1], key.words[0], suffix);
}

// ---- Loading ----

static bool read_all(int file, size_t offset, void *data, size_t size)
{
    size_t got = size;
    return tw_file_read_at(file, offset, data, &got) == 0 && got == size;
}

static bool read_entry(int file, tw_hash key, tw_blob *entry)
{
    struct stat about;
    tw_hash stored;
    if (!is_private(file, &about) || !S_ISREG(about.st_mode) || (size_t)about.st_size <= sizeof stored)
        return false;
    entry->size = (size_t)about.st_size - sizeof stored;
    entry->data = malloc(entry->size);
    if (entry->data && read_all(file, 0, &stored, sizeof stored) &&
        read_all(file, sizeof stored, entry->data, entry->size) &&
        tw_same_hash(stored, tw_hash_bytes(key, entry->data, entry->size)))
        return true;
    free(entry->data);
    return false;
}

bool tw_cache_load(tw_hash key, tw_blob *entry)
{
    int folder = open_folder(false);
    if (folder < 0)
        return false;
    char name[NAME_SIZE];
    name_entry(key, name);
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (file < 0)
        return false;
    bool found = read_entry(file, key, entry);
    if (found)
        futimens(file, NULL); // the entries that were used last are the last to go
    else
        tw_log("the cache entry %s is damaged, and will be made again", name);
    close(file);
    return found;
}

// ---- Staying within the limit ----

typedef struct {
    char name[NAME_SIZE];
    struct timespec used;
    uint64_t size;
} listed;

static uint64_t size_limit(void)
{
    const char *text = setting("TWILL_CACHE_SIZE");
    char *end = NULL;
    uint64_t megabytes = text ? strtoull(text, &end, 10) : 0;
    return (text && !*end && megabytes <= UINT32_MAX ? megabytes : DEFAULT_MEGABYTES) << 20;
}

// An entry, or what a killed writer left of one. The folder may hold the user's own files too.
static bool is_ours(const char *name)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS && strncmp(name + KEY_DIGITS, suffix, strlen(suffix)) == 0 &&
           strlen(name) < NAME_SIZE;
}

static size_t list_entries(DIR *folder, listed *entries, size_t capacity)
{
    size_t count = 0;
    for (const struct dirent *file = readdir(folder); file && count < capacity; file = readdir(folder)) {
        struct stat about;
        if (is_ours(file->d_name) && fstatat(dirfd(folder), file->d_name, &about, AT_SYMLINK_NOFOLLOW) == 0) {
            entries[count] = (listed){.used = about.st_mtim, .size = (uint64_t)about.st_size};
            memcpy(entries[count++].name, file->d_name, strlen(file->d_name));
        }
    }
    return count;
}

static int latest_first(const void *first, const void *second)
{
    const struct timespec *a = &((const listed *)first)->used, *b = &((const listed *)second)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec > b->tv_sec ? -1 : 1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

static void prune(DIR *folder, uint64_t limit)
{
    enum { CAPACITY = 2 * MAX_ENTRIES };
    listed *entries = malloc(CAPACITY * sizeof *entries);
    if (!entries)
        return;
    size_t count = list_entries(folder, entries, CAPACITY);
    qsort(entries, count, sizeof *entries, latest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += entries[i].size;
        if (total > limit || i >= MAX_ENTRIES)
            unlinkat(dirfd(folder), entries[i].name, 0);
    }
    free(entries);
}

// ---- Storing ----

static void write_entry(int folder, tw_hash key, const tw_blob *entry)
{
    static atomic_uint drafts;
    char name[NAME_SIZE], draft[2 * NAME_SIZE];
    name_entry(key, name);
    snprintf(draft, sizeof draft, "%s.%d.%u", name, (int)getpid(), drafts++);
    int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    tw_hash checksum = tw_hash_bytes(key, entry->data, entry->size);
    int error = file < 0 ? errno : tw_file_write(file, 0, &checksum, sizeof checksum);
    if (!error)
        error = tw_file_write(file, sizeof checksum, entry->data, entry->size);
    if (!error && renameat(folder, draft, folder, name) != 0)
        error = errno;
    if (error) {
        errno = error;
        tw_log("cannot write the cache entry %s: %m", name);
        if (file >= 0)
            unlinkat(folder, draft, 0);
    }
    if (file >= 0)
        close(file);
}

void tw_cache_store(tw_hash key, const tw_blob *entry)
{
    uint64_t limit = size_limit();
    int folder = entry->size < limit ? open_folder(true) : -1;
    if (folder < 0)
        return;
    write_entry(folder, key, entry);
    DIR *listing = fdopendir(folder);
    if (!listing) {
        close(folder);
        return;
    }
    prune(listing, limit);
    closedir(listing);
}
