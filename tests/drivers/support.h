// What the tests against fake drivers share.
#pragma once

#include "private.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <twill/interop.h>

#define OK(call) cr_assert_eq(call, TW_OK, "%s", tw_last_error()->message)
#define FAILS(call, expected, words) \
    cr_assert((call) == (expected) && strstr(tw_last_error()->message, words), "%s: %s", \
              tw_status_name(tw_last_error()->status), tw_last_error()->message)

// What is compiled for a fake device stays out of the user's cache.
static inline void use_own_cache(void)
{
    setenv("TWILL_CACHE", FAKE_CACHE, true);
}
