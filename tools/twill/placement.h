// An array argument on a device: the buffer that holds it, and the view, perhaps strided, that the kernel is given.
#pragma once

#include "arguments.h"
#include "scope.h"

typedef struct {
    const tw_argument *argument;
    tw_buffer *buffer;
    tw_view view;
    // The buffer's bytes in the host's memory. It is the value's own data unless there are gaps or guards.
    unsigned char *image;
    size_t size;
} tw_placement;

// Follows the request's --step, --transpose and --shift. With `guarded`, there are spare elements on each side too.
tw_placement tw_placement_new(tw_scope *scope, tw_accel *accel, const tw_request *request, const tw_argument *argument,
                              bool guarded);
void tw_placement_upload(tw_scope *scope, tw_stream *stream, const tw_placement *placement);
// Reads the buffer back into the argument's value. Returns false if a byte outside the view has changed.
bool tw_placement_download(tw_scope *scope, tw_stream *stream, const tw_placement *placement);
