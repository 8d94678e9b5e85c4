#include "factor.h"

#include <twill/kernel.h>

TW_KERNEL void scale(int rows, int table[rows][2], struct offset offset, const int *extra)
{
    int64_t column = tw_global_id(0), row = tw_global_id(1);
    table[row][column] = table[row][column] * FACTOR + offset.amount + (extra ? *extra : 0);
}
