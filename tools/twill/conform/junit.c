// The suite's results as JUnit XML: a test suite for each column and level, and a test case for each run.
#include "suite.h"

#include <string.h>

// A driver's log may hold any bytes, so those outside ASCII are written as the characters of Latin-1.
static void put_attribute(tw_text *xml, const char *name, const char *value)
{
    tw_text_format(xml, " %s=\"", name);
    for (const unsigned char *c = (const unsigned char *)value; *c; c++)
        if (*c == '\n' || *c > '~' || strchr("<>&\"", *c))
            tw_text_format(xml, "&#%d;", *c);
        else
            tw_text_format(xml, "%c", *c < ' ' ? ' ' : *c);
    tw_text_put(xml, "\"");
}

static void put_test_case(tw_text *xml, tw_entry entry)
{
    const tw_result *result = entry.result;
    if (result->verdict == TW_VERDICT_MOOT)
        return;
    tw_text_put(xml, "    <testcase");
    put_attribute(xml, "classname",
                  tw_arena_format(xml->arena, "%s.O%d.%s", entry.column->info.selector, entry.level, entry.c->topic));
    put_attribute(xml, "name", tw_entry_label(xml->arena, entry, entry.c->name));
    tw_text_format(xml, " time=\"%.3f\"", result->seconds);
    if (result->verdict == TW_VERDICT_PASSED) {
        tw_text_put(xml, "/>\n");
        return;
    }
    tw_text_put(xml, result->verdict == TW_VERDICT_SKIPPED ? "><skipped" : "><failure");
    put_attribute(xml, "message", result->reason);
    tw_text_put(xml, "/></testcase>\n");
}

static void put_test_suite(tw_text *xml, const tw_suite *suite, size_t start, size_t count)
{
    size_t verdicts[TW_VERDICT_COUNT] = {0};
    for (size_t i = start; i < start + count; i++)
        verdicts[suite->results[i].verdict]++;
    tw_entry first = tw_suite_entry(suite, start);
    tw_text_put(xml, "  <testsuite");
    put_attribute(xml, "name", tw_arena_format(xml->arena, "%s -O%d", first.column->info.selector, first.level));
    tw_text_format(xml, " tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n",
                   count - verdicts[TW_VERDICT_MOOT], verdicts[TW_VERDICT_FAILED], verdicts[TW_VERDICT_SKIPPED]);
    for (size_t i = start; i < start + count; i++)
        put_test_case(xml, tw_suite_entry(suite, i));
    tw_text_put(xml, "  </testsuite>\n");
}

tw_text tw_suite_junit(tw_arena *arena, const tw_suite *suite)
{
    tw_text xml = {.arena = arena};
    tw_text_put(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"twill conform\">\n");
    size_t run_count = suite->first_runs[suite->cases.count];
    for (size_t start = 0; start < tw_suite_entry_count(suite); start += run_count)
        put_test_suite(&xml, suite, start, run_count);
    tw_text_put(&xml, "</testsuites>\n");
    return xml;
}
