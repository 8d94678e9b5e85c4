// `twill compile FILE -o OUT.c`
#pragma once

#include "request.h"
#include "scope.h"

#define TW_TAKES_BUNDLE (TW_TAKES(OUTPUT) | TW_TAKES(NAME) | TW_TAKES(DEPFILE) | TW_TAKES(ALGORITHM))

void tw_compile_bundle(tw_scope *scope, const tw_request *request);
