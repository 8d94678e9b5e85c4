// The bytes of a bundle, which `twill compile -o` writes and bundle.c reads.
//
//   bundle = TW_BUNDLE_MAGIC, the hash of the rest, source, binaries, entries
//   source = the file's name, a count and that many options, a count and that many pairs of a path and a text
//   binaries = a count, and that many fields
//   entries = a count, and that many of: backend, target, subject, facts, the hash of the code, a binary's index
//
// A count or an index is a 64-bit word. All else is a field: a word for its size, its bytes, and 1 to 8 zero bytes
// that reach the next word.
//
// A bundle holds no launch geometry. The library prints an entry's code again from the source, and uses the binary only
// if that code has the entry's hash, so what it launches with always belongs to what it has loaded.
#pragma once

#include "hash.h"
#include "private.h"

#define TW_BUNDLE_MAGIC "twillb01"

// The library's own programs that a bundle carries too: to choose a device, and for strided copies on a GPU.
#define TW_PROBE_PATH "core/device/probe.c"
#define TW_COPY_PATH "core/device/copy.c"

// A program's identity. That of a bundle's own is the hash of the bytes of `source`, from a zero hash.
// `before` is the identity of the program that it is a sequel of, or zero.
tw_hash tw_own_program_identity(tw_hash before, const char *path, const char *const *options);

// Names a kernel of a program, with the specialised values in the argument block `args`.
tw_hash tw_bundle_subject(tw_hash program, const tw_signature *kernel, const void *args);

// Parses an embedded file, which may include the others. `before` is as for tw_unit_after.
tw_unit *tw_unit_embedded(const tw_unit *before, const char *path, const char *const *options);
