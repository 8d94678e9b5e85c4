// Fills a struct of function pointers from a library that is opened at run time.
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;
    size_t offset; // of its pointer in the struct
} tw_symbol;

// A driver lists its functions once, as X(function), and expands the list with each of these. Where the driver's
// header renames a function to its latest version, the field, its type and the symbol all follow.
#define TW_SYMBOL_FIELD(function) __typeof__(function) *(function);
#define TW_SYMBOL_NAME(function) #function
#define TW_SYMBOL(table, function) {TW_SYMBOL_NAME(function), offsetof(table, function)},

// Returns NULL, or the name of the first symbol that the library lacks.
const char *tw_symbols_load(void *library, const tw_symbol *symbols, size_t count, void *table);
