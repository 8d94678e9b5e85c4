#include "compute.h"

int main(int count, char **words)
{
    (void)count;
    return compute(words[1]);
}
