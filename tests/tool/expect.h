// A check that the tests of the command share.
#pragma once

#include <criterion/criterion.h>
#include <string.h>

#define EXPECT_MENTIONS(text, part) \
    do { \
        const char *whole_text = (text); \
        cr_expect(strstr(whole_text, part), "\"%s\" lacks \"%s\"", whole_text, part); \
    } while (0)
