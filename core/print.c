// Formats what kernels printed. The host does it, so the text is the same from every backend.
#include "report.h"

#include <fenv.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FIELD = 1 << 16 }; // of a width or a precision, which may come from a kernel's data

typedef struct {
    size_t launch;         // counts the changes of ticket: a stream's launches do not overlap
    const uint64_t *words; // see TW_ABI_PRINT_HEADER_WORDS
    const tw_plan_info *plan;
} record;

typedef struct {
    FILE *out;
    const char *format;
    const uint64_t *values, *end;
    const record *strings, *strings_end; // those not printed yet
} formatter;

static uint64_t next_value(formatter *f)
{
    return f->values < f->end ? *f->values++ : 0;
}

static int read_field(formatter *f)
{
    long value = 0;
    if (*f->format == '*') {
        f->format++;
        value = (int32_t)next_value(f);
    } else {
        for (; *f->format >= '0' && *f->format <= '9'; f->format++)
            value = value < MAX_FIELD ? value * 10 + (*f->format - '0') : value;
    }
    return (int)(value > MAX_FIELD ? MAX_FIELD : value < -MAX_FIELD ? -MAX_FIELD : value);
}

// The bits of an integer with the length modifier that comes next.
static int read_length(formatter *f)
{
    const char *modifier = f->format;
    size_t count = strspn(modifier, "hljztL");
    f->format += count;
    return count == 0 ? 32 : *modifier != 'h' ? 64 : count == 1 ? 16 : 8;
}

static char character_at(const formatter *f, uint64_t value, int index)
{
    if (value >> 56) {
        const record *piece = index / 8 < f->strings_end - f->strings ? &f->strings[index / 8] : NULL;
        value = piece ? piece->words[TW_ABI_PRINT_HEADER_WORDS] : 0;
    }
    return (char)(value >> index % 8 * 8);
}

// The kernel has applied the precision. A negative width pads on the right.
static void print_string(formatter *f, uint64_t value, int width)
{
    int length = 0;
    while (character_at(f, value, length))
        length++;
    fprintf(f->out, "%*s", width > length ? width - length : 0, "");
    for (int i = 0; i < length; i++)
        fputc(character_at(f, value, i), f->out);
    fprintf(f->out, "%*s", -width > length ? -width - length : 0, "");
    if (length >= 8)
        f->strings += length / 8 < f->strings_end - f->strings ? length / 8 + 1 : length / 8;
}

// The format handed to the C library is rebuilt from known characters, so the user's text never reaches it.
static void convert(formatter *f)
{
    char flags[6] = "";
    for (size_t count = 0; *f->format && strchr("-+ #0", *f->format); f->format++)
        if (!strchr(flags, *f->format))
            flags[count++] = *f->format;
    int width = read_field(f), precision = -1;
    if (*f->format == '.') {
        f->format++;
        precision = read_field(f);
    }
    int unused_bits = 64 - read_length(f);
    char letter = *f->format, spec[16];
    if (!letter)
        return;
    f->format++;
    uint64_t value = letter == '%' ? 0 : next_value(f);
    snprintf(spec, sizeof spec, "%%%s*.*%s%c", flags, strchr("diouxX", letter) ? "ll" : "", letter);
    if (strchr("di", letter)) {
        fprintf(f->out, spec, width, precision, (long long)(value << unused_bits) >> unused_bits);
    } else if (strchr("ouxX", letter)) {
        fprintf(f->out, spec, width, precision, (unsigned long long)(value << unused_bits) >> unused_bits);
    } else if (strchr("aAeEfFgG", letter)) {
        double real;
        memcpy(&real, &value, sizeof real);
        fprintf(f->out, spec, width, precision, real);
    } else if (letter == 's') {
        print_string(f, value, strchr(flags, '-') ? -abs(width) : width);
    } else if (letter == 'c') {
        fprintf(f->out, spec, width, -1, (int)(unsigned char)value);
    } else if (letter == 'p') {
        fprintf(f->out, spec, width, -1, (void *)(uintptr_t)value);
    } else {
        fputc(letter, f->out);
    }
}

static const char *format_of(const record *record)
{
    return record->plan->sites[record->words[2] >> 32].text;
}

static bool is_piece_of_string(const record *record)
{
    return !*format_of(record) && (uint32_t)record->words[2] == 1;
}

// Its strings are in the same item's records just before it, which go back to `first` at most.
static void format_record(FILE *out, const record *first, const record *own)
{
    const record *strings = own;
    while (strings > first && is_piece_of_string(strings - 1) && strings[-1].launch == own->launch &&
           strings[-1].words[1] == own->words[1])
        strings--;
    const uint64_t *values = own->words + TW_ABI_PRINT_HEADER_WORDS;
    formatter f = {out, format_of(own), values, values + (uint32_t)own->words[2], strings, own};
    while (*f.format) {
        char c = *f.format++;
        if (c == '%')
            convert(&f);
        else
            fputc(c, out);
    }
}

static size_t find_records(const tw_reports *reports, const uint64_t *words, size_t count, record *records)
{
    const tw_origin *origin = NULL;
    uint64_t ticket = 0;
    size_t found = 0, launch = 0;
    for (size_t at = 0; count - at >= TW_ABI_PRINT_HEADER_WORDS && words[at] != 0;) {
        if (words[at] != ticket) {
            ticket = words[at];
            origin = tw_reports_origin(reports, ticket);
            launch++;
        }
        size_t site = words[at + 2] >> 32, length = TW_ABI_PRINT_HEADER_WORDS + (size_t)(uint32_t)words[at + 2];
        if (!origin || length > count - at || site >= origin->plan->site_count ||
            origin->plan->sites[site].kind != TW_SITE_PRINT)
            break;
        records[found++] = (record){launch, words + at, origin->plan};
        at += length;
    }
    return found;
}

static int compare_records(const void *first, const void *second)
{
    const record *a = first, *b = second;
    if (a->launch != b->launch)
        return a->launch < b->launch ? -1 : 1;
    if (a->words[1] != b->words[1])
        return a->words[1] < b->words[1] ? -1 : 1;
    return (a->words > b->words) - (a->words < b->words);
}

// The C library's conversions follow the thread's locale and rounding mode.
static bool format_records(FILE *out, const record *records, size_t count)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    locale_t callers_locale = uselocale(plain);
    fenv_t callers_mode;
    fegetenv(&callers_mode);
    fesetenv(FE_DFL_ENV);
    for (size_t i = 0; i < count; i++)
        if (!is_piece_of_string(&records[i]))
            format_record(out, records, &records[i]);
    fesetenv(&callers_mode);
    uselocale(callers_locale);
    freelocale(plain);
    return true;
}

static bool send_records(const tw_reports *reports, const record *records, size_t count)
{
    if (!reports->sink) {
        flockfile(stdout);
        bool sent = format_records(stdout, records, count);
        fflush(stdout);
        funlockfile(stdout);
        return sent;
    }
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return false;
    bool formatted = format_records(out, records, count) && !ferror(out);
    bool sent = fclose(out) == 0 && formatted && text;
    if (sent)
        reports->sink(reports->sink_context, text, size);
    free(text);
    return sent;
}

tw_status tw_print_records(const tw_reports *reports, const uint64_t *words, size_t count)
{
    record *records = malloc((count / TW_ABI_PRINT_HEADER_WORDS + 1) * sizeof *records);
    if (!records)
        return tw_fail_no_memory();
    size_t found = find_records(reports, words, count, records);
    qsort(records, found, sizeof *records, compare_records);
    bool sent = send_records(reports, records, found);
    free(records);
    return sent ? TW_OK : tw_fail_no_memory();
}
