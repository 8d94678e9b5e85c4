// Shared by the kernel and the programs. The check edits it, to see that the bundle is made again.
#pragma once

#ifndef FACTOR
#define FACTOR 3
#endif

struct offset {
    char unused;
    int amount;
};
