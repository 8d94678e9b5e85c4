// Finds cases, in the command itself or on disk, and picks among them.
#include "case.h"
#include "file.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void add_path(tw_arena *arena, tw_cases *cases, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder) {
        tw_case c = tw_case_parse(arena, path, tw_file_read(arena, path).data);
        TW_PUSH(arena, *cases, c);
        return;
    }
    tw_strings entries = {0};
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            TW_PUSH(arena, entries, tw_arena_format(arena, "%s/%s", path, entry->d_name));
    closedir(folder);
    for (size_t i = 0; i < entries.count; i++)
        if (is_folder(entries.items[i]) || fnmatch("*.c", entries.items[i], 0) == 0)
            add_path(arena, cases, entries.items[i]);
}

static void add_built_in(tw_arena *arena, tw_cases *cases)
{
    for (const tw_embedded_file *file = tw_embedded_cases; file->path; file++) {
        tw_case c = tw_case_parse(arena, file->path + strlen("tests/conformance/cases/"), file->text);
        TW_PUSH(arena, *cases, c);
    }
    const tw_check *check;
    for (size_t i = 0; (check = tw_check_at(i)); i++) {
        tw_case c = {"algorithms", check->name, tw_arena_format(arena, "algorithms/%s", check->name), .check = check};
        TW_PUSH(arena, c.runs, (tw_case_run){0});
        TW_PUSH(arena, *cases, c);
    }
}

static bool matches(tw_arena *arena, const tw_case *c, const char *pattern)
{
    const char *names[] = {c->topic, c->name, tw_arena_format(arena, "%s/%s", c->topic, c->name),
                           tw_arena_format(arena, "%s/%s.c", c->topic, c->name)};
    for (size_t i = 0; i < TW_COUNT(names); i++)
        if (fnmatch(pattern, names[i], 0) == 0)
            return true;
    return false;
}

static const char *list_topics(tw_arena *arena, const tw_cases *cases)
{
    tw_strings topics = {0};
    for (size_t i = 0; i < cases->count; i++)
        if (!i || strcmp(cases->items[i].topic, cases->items[i - 1].topic) != 0)
            TW_PUSH(arena, topics, cases->items[i].topic);
    return tw_strings_join(arena, &topics, ", ");
}

static tw_cases pick(tw_arena *arena, const tw_cases *cases, const tw_strings *lists)
{
    tw_strings patterns = tw_strings_split(arena, tw_strings_join(arena, lists, ","), ",");
    bool *wanted = TW_NEW_ARRAY(arena, bool, cases->count);
    for (size_t i = 0; i < patterns.count; i++) {
        bool found = false;
        for (size_t j = 0; j < cases->count; j++)
            if (matches(arena, &cases->items[j], patterns.items[i]))
                found = wanted[j] = true;
        if (!found)
            TW_REFUSE(arena, "no topic or case matches '%.60s'; the topics are %s", patterns.items[i],
                      list_topics(arena, cases));
    }
    tw_cases picked = {0};
    for (size_t j = 0; j < cases->count; j++)
        if (wanted[j] || !patterns.count)
            TW_PUSH(arena, picked, cases->items[j]);
    return picked;
}

static int compare_cases(const void *a, const void *b)
{
    const tw_case *first = a, *second = b;
    int order = strcmp(first->topic, second->topic);
    return order ? order : strcmp(first->name, second->name);
}

tw_cases tw_cases_load(tw_arena *arena, const tw_strings *paths, const tw_strings *patterns)
{
    tw_cases cases = {0};
    if (!paths->count)
        add_built_in(arena, &cases);
    for (size_t i = 0; i < paths->count; i++)
        add_path(arena, &cases, paths->items[i]);
    if (!cases.count)
        TW_REFUSE(arena, "found no case files");
    qsort(cases.items, cases.count, sizeof *cases.items, compare_cases);
    return pick(arena, &cases, patterns);
}
