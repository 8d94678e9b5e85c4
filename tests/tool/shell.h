// Runs the built command as a user would: from a shell, in a folder of the test's own.
#pragma once

#include "expect.h"

typedef struct {
    int status;
    char out[1 << 16], err[1 << 12];
} outcome;

// A test suite's init and fini.
void enter_scratch_folder(void);
void leave_scratch_folder(void);

void write_file(const char *name, const char *text);
// `twill` is on the path, and runs on the reference device unless told otherwise. The result lasts until the next call.
const outcome *shell(const char *command);

#define EXPECT_PRINTS(command, text) \
    do { \
        const outcome *done = shell(command); \
        cr_expect(done->status == 0 && strcmp(done->out, text) == 0, "%s: status %d\n%s%s", command, done->status, \
                  done->out, done->err); \
    } while (0)

#define EXPECT_FAILS(command, wanted_status, part) \
    do { \
        const outcome *done = shell(command); \
        cr_expect(done->status == (wanted_status) && strstr(done->err, part), "%s: status %d\n%s", command, \
                  done->status, done->err); \
    } while (0)
