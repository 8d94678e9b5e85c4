#pragma once

// Prints four numbers and returns 0, or prints what went wrong. `selector` may be NULL.
__attribute__((visibility("default"))) int compute(const char *selector);
