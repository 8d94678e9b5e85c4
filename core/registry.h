// The backends of this build and their devices.
#pragma once

#include "private.h"

// Whether a backend reaches its devices through a driver. The others have one device each, the host.
bool tw_backend_has_driver(const tw_backend *backend);

// As the backend's own slot, but a driver that was loaded before a fork is refused in the child, where it may hang.
tw_status tw_backend_device_count(const tw_backend *backend, int *count);

void tw_describe_device(const tw_backend *backend, int index, const tw_device_traits *traits, tw_device_info *info);

// Gives a caller as much of `info` as its version of the struct has room for, and zeroes any more.
tw_status tw_hand_over_info(const tw_device_info *info, tw_device_info *to, size_t size);

// Adds "`subject`: the latest failure" as a line, if there is room.
void tw_note_failure(char *notes, size_t size, const char *subject);
