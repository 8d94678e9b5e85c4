// The algorithms that `twill compile -o` puts in a bundle.
#pragma once

#include "bundle_writer.h"
#include "request.h"

// Adds each call that --algorithm lists. `options` are those of the request's file.
void tw_bundle_add_algorithms(tw_bundle_writer *writer, const tw_request *request, const char *const *options);
