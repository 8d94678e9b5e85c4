#include "request.h"

#include "value.h"

#include <getopt.h>
#include <string.h>

static const struct {
    const char *name, *argument, *help;
} options[TW_OPTION_COUNT] = {
    [TW_OPTION_GRID] = {"--grid", "X[,Y[,Z]]", "the number of items along each dimension"},
    [TW_OPTION_ON] = {"--on", "SELECTOR", "cuda, cuda:1, opencl:0, cpu, reference, or a list such as cuda,cpu"},
    [TW_OPTION_LEVEL] = {"-O", "LEVEL", "0 translates literally, 1 optimises, 2 also drops needless checks"},
    [TW_OPTION_DEFINE] = {"-D", "NAME[=VALUE]", "define a macro"},
    [TW_OPTION_INCLUDE] = {"-I", "FOLDER", "look for headers there too"},
    [TW_OPTION_FAST_MATH] = {"-f", "fast-math", "give up exact floating point for speed"},
    [TW_OPTION_PRINT] = {"--print", "NAME", "print an argument after the launch; may repeat"},
    [TW_OPTION_SAVE] = {"--save", "NAME=FILE.npy", "save an argument after the launch; may repeat"},
    [TW_OPTION_TIME] = {"--time", NULL, "repeat the launch, and write its median time to standard error"},
    [TW_OPTION_STEP] = {"--step", "NAME=S[,S...]", "pass a strided view: a step for each dimension; negative reverses"},
    [TW_OPTION_TRANSPOSE] = {"--transpose", "NAME", "pass a view whose first dimension varies fastest in memory"},
    [TW_OPTION_SHIFT] = {"--shift", "NAME=N", "pass a view that starts N elements past an aligned address"},
    [TW_OPTION_EMIT] = {"--emit", "FORM", "ir, cuda, ptx, opencl or cpu"},
    [TW_OPTION_OUTPUT] = {"-o", "OUT.c", "write a bundle, for a program that ships without compilers"},
    [TW_OPTION_NAME] = {"--name", "NAME", "the bundle's name in C; for saxpy.c the default is saxpy_bundle"},
    [TW_OPTION_DEPFILE] = {"--depfile", "FILE", "also write a Make rule that lists the files in the bundle"},
    [TW_OPTION_ALGORITHM] = {"--algorithm", "CALL", "bundle an algorithm too, such as sort:float; may repeat"},
    [TW_OPTION_TARGET] = {"--target", "NAME",
                          "the instruction set to emit for, such as avx2 or sm_90; a bundle takes a list"},
    [TW_OPTION_TOLERANCE] = {"--tolerance", "T", "let floating values differ by T, relative above 1; 0 compares bits"},
    [TW_OPTION_ONLY] = {"--only", "TOPIC[/CASE]", "run part of the suite; takes a list, and patterns with *"},
    [TW_OPTION_CASES] = {"--cases", "PATH", "run a case file, or a folder of them, in place of the built-in suite"},
    [TW_OPTION_JUNIT] = {"--junit", "FILE", "also write the suite's results as JUnit XML"},
    [TW_OPTION_JOBS] = {"--jobs", "N", "run the suite in N processes; the default is one for each core"},
    [TW_OPTION_NATIVE] = {"--native", NULL, "show how the vendors' own languages differ, beside Twill's answer"},
    [TW_OPTION_HELP] = {"--help", NULL, "show this"},
};

// getopt_long reports a word that is no option as OPERAND, and a long option as FIRST_LONG plus its number.
enum { OPERAND = 1, FIRST_LONG = 256 };

static bool is_long(tw_option option)
{
    return options[option].name[1] == '-';
}

const char *tw_option_name(tw_option option)
{
    return options[option].name;
}

void tw_options_describe(FILE *file, uint64_t takes)
{
    for (tw_option o = 0; o < TW_OPTION_COUNT; o++) {
        if (!(takes >> o & 1))
            continue;
        const char *argument = options[o].argument ? options[o].argument : "";
        int width = fprintf(file, "  %s%s%s", options[o].name, is_long(o) ? " " : "", argument);
        fprintf(file, "%*s%s\n", 26 - width, "", options[o].help);
    }
}

static tw_option option_of(int code)
{
    if (code >= FIRST_LONG)
        return (tw_option)(code - FIRST_LONG);
    tw_option option = 0;
    while (option < TW_OPTION_HELP && options[option].name[1] != code)
        option++;
    return option;
}

// A file's name may hold '=' too, so the first word is always the file.
static void add_operand(tw_arena *arena, tw_request *request, const char *word)
{
    if (!request->file)
        request->file = word;
    else if (strchr(word, '='))
        TW_PUSH(arena, request->values, word);
    else if (!request->kernel)
        request->kernel = word;
    else
        TW_REFUSE(arena, "'%.60s' is not NAME=VALUE; quote a value that holds spaces or braces", word);
}

tw_request tw_request_parse(tw_arena *arena, uint64_t takes, int count, char **words)
{
    struct option longs[TW_OPTION_COUNT + 1] = {{0}}, *next_long = longs;
    tw_text shorts = {.arena = arena};
    tw_text_put(&shorts, "-:h");
    for (tw_option o = 0; o < TW_OPTION_COUNT; o++)
        if (takes >> o & 1 && is_long(o))
            *next_long++ = (struct option){options[o].name + 2, options[o].argument != NULL, NULL, FIRST_LONG + (int)o};
        else if (takes >> o & 1)
            tw_text_format(&shorts, "%c:", options[o].name[1]);

    tw_request request = {0};
    optind = 0;
    for (int code; (code = getopt_long(count, words, shorts.data, longs, NULL)) != -1;) {
        if (code == ':')
            TW_REFUSE(arena, "%s needs %s after it", words[optind - 1], options[option_of(optopt)].argument);
        if (code == '?' && optopt > 0 && optopt < FIRST_LONG)
            TW_REFUSE(arena, "-%c is not an option; see 'twill %s --help'", optopt, words[0]);
        if (code == '?')
            TW_REFUSE(arena, "%s is not an option; see 'twill %s --help'", words[optind - 1], words[0]);
        if (code == OPERAND)
            add_operand(arena, &request, optarg);
        else
            TW_PUSH(arena, request.options[option_of(code)], optarg ? optarg : "");
    }
    while (optind < count)
        add_operand(arena, &request, words[optind++]);
    return request;
}

const char *tw_request_option(const tw_request *request, tw_option option)
{
    const tw_strings *uses = &request->options[option];
    return uses->count ? uses->items[uses->count - 1] : NULL;
}

void tw_request_forbid(tw_arena *arena, const tw_request *request, uint64_t mask, const char *why)
{
    for (tw_option o = 0; o < TW_OPTION_COUNT; o++)
        if (mask >> o & 1 && request->options[o].count)
            TW_REFUSE(arena, "%s %s", options[o].name, why);
}

void tw_request_grid(tw_arena *arena, const tw_request *request, int64_t grid[3])
{
    const char *text = tw_request_option(request, TW_OPTION_GRID);
    if (!text)
        TW_REFUSE(arena, "--grid X[,Y[,Z]] is missing: it gives the number of items");
    grid[1] = grid[2] = 1;
    if (!tw_integers_parse(text, ',', grid, 3) || strchr(text, '-'))
        TW_REFUSE(arena, "--grid wants one to three counts, such as 1000 or 640,480; got '%.40s'", text);
}

int tw_request_level(tw_arena *arena, const tw_request *request)
{
    const char *text = tw_request_option(request, TW_OPTION_LEVEL);
    if (text && (strlen(text) != 1 || !strchr("012", *text)))
        TW_REFUSE(arena, "-O%.20s is not a level: there are -O0, -O1 and -O2", text);
    return text ? *text - '0' : -1;
}

tw_levels tw_request_levels(tw_arena *arena, const tw_request *request)
{
    int level = tw_request_level(arena, request);
    return level < 0 ? (tw_levels){0, TW_LEVEL_COUNT - 1} : (tw_levels){level, level};
}

const char *const *tw_request_program_options(tw_arena *arena, const tw_request *request, int level)
{
    static const tw_option passed[] = {TW_OPTION_DEFINE, TW_OPTION_INCLUDE, TW_OPTION_FAST_MATH};
    tw_strings list = {0};
    for (size_t i = 0; i < TW_COUNT(passed); i++) {
        const tw_strings *uses = &request->options[passed[i]];
        for (size_t j = 0; j < uses->count; j++)
            TW_PUSH(arena, list, tw_arena_format(arena, "%s%s", options[passed[i]].name, uses->items[j]));
    }
    if (level >= 0)
        TW_PUSH(arena, list, tw_arena_format(arena, "-O%d", level));
    TW_PUSH(arena, list, NULL);
    return list.items;
}

const char *tw_setting_name(tw_arena *arena, const char *setting)
{
    return tw_arena_copy(arena, setting, strcspn(setting, "="));
}

const char *tw_setting_value(const char *setting)
{
    const char *equals = strchr(setting, '=');
    return equals ? equals + 1 : "";
}

const char *tw_settings_find(const tw_strings *settings, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = settings->count; i-- > 0;)
        if (strcspn(settings->items[i], "=") == length && strncmp(settings->items[i], name, length) == 0)
            return tw_setting_value(settings->items[i]);
    return NULL;
}

tw_strings tw_strings_split(tw_arena *arena, const char *text, const char *separators)
{
    tw_strings pieces = {0};
    for (char *rest = tw_arena_copy(arena, text, strlen(text)), *piece; (piece = strsep(&rest, separators));)
        if (*piece)
            TW_PUSH(arena, pieces, piece);
    return pieces;
}

const char *tw_strings_join(tw_arena *arena, const tw_strings *strings, const char *separator)
{
    tw_text text = {.arena = arena};
    for (size_t i = 0; i < strings->count; i++)
        tw_text_format(&text, "%s%s", i ? separator : "", strings->items[i]);
    return text.data ? text.data : "";
}
