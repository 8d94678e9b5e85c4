// What C leaves undefined has the same meaning when the compiler works it out, from literals or specialised values.
// run: --grid 1 least=-2147483648 minus_one=-1 places=35 huge=1e30 not_a_number=nan whole=zeros:26 real=zeros:12
// and: --print whole --print real
// expect: -2147483648 0 -2147483648 2147483647 -9223372036854775808 0 0
// expect: 40 -2147483648 -5 536870911 34359738368 2040 16
// expect: 2147483647 -2147483648 4294967295 0 127 -128 255 65535 9223372036854775807 0 0 1
// expect: 4 4 nan -0 0 0 1 inf -inf nan 1e-45 16777216
#include <math.h>
#include <stdbool.h>
#include <twill/kernel.h>

TW_KERNEL void fold(TW_SPECIALIZED int least, TW_SPECIALIZED int minus_one, TW_SPECIALIZED int places,
                    TW_SPECIALIZED float huge, TW_SPECIALIZED double not_a_number, int64_t *whole, float *real)
{
    *whole++ = least / minus_one;
    *whole++ = least % minus_one;
    *whole++ = -least;
    *whole++ = least - 1;
    *whole++ = INT64_MIN / minus_one;
    *whole++ = INT64_MIN % -1;
    *whole++ = INT32_MAX + 1 > INT32_MAX;

    *whole++ = 5 << places;
    *whole++ = 1 << minus_one;
    *whole++ = -33 >> places;
    *whole++ = UINT32_MAX >> places;
    *whole++ = (int64_t)1 << places;
    *whole++ = (uint8_t)255 << places;
    *whole++ = 1 << 68;

    *whole++ = (int32_t)huge;
    *whole++ = (int32_t)-huge;
    *whole++ = (uint32_t)huge;
    *whole++ = (uint32_t)-huge;
    *whole++ = (int8_t)huge;
    *whole++ = (int8_t)-300.0;
    *whole++ = (uint8_t)256.5f;
    *whole++ = (uint16_t)huge;
    *whole++ = (int64_t)huge;
    *whole++ = (int32_t)not_a_number;
    *whole++ = (int64_t)(uint64_t)NAN;
    *whole++ = (bool)not_a_number;

    *real++ = fmin(not_a_number, 4);
    *real++ = fmaxf(4, not_a_number);
    *real++ = 4 < not_a_number ? 4 : not_a_number;
    *real++ = huge * -0.0f;
    *real++ = -0.0f + 0.0f;
    *real++ = not_a_number == not_a_number;
    *real++ = !(not_a_number <= 4);
    *real++ = huge * huge;
    *real++ = 1 / (0 * -huge);
    *real++ = INFINITY - INFINITY;
    *real++ = 0x1p-148f / 2;
    *real++ = 16777217;
}
