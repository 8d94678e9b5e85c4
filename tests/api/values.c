// The conversions of scalar arguments, against the hardware's own.
#include "fixture.h"

#include "element.h"

#include <math.h>

static void check_conversions(uint64_t bits)
{
    double wide, wide_got;
    float narrow, narrow_got;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &bits, sizeof narrow);
    const tw_arg args[] = {TW_ARG(wide), TW_ARG(narrow), TW_ARG(bits), TW_ARG((int64_t)bits)};
    const float narrows[] = {(float)wide, narrow, (float)bits, (float)(int64_t)bits};
    const double wides[] = {wide, (double)narrow, (double)bits, (double)(int64_t)bits};
    for (size_t i = 0; i < LENGTH(args); i++) {
        bool stored = tw_element_store(&args[i], TW_ELEMENT(float), &narrow_got) &&
                      tw_element_store(&args[i], TW_ELEMENT(double), &wide_got);
        bool same = stored && (isnan(wides[i]) ? isnan(narrow_got) && isnan(wide_got)
                                               : narrow_got == narrows[i] && wide_got == wides[i] &&
                                                     !signbit(narrow_got) == !signbit(wides[i]));
        if (!same)
            cr_assert_fail("argument %zu of the bits %#lx", i, bits);
    }
}

Test(values, convert_to_floats_as_the_hardware_does)
{
    const double edges[] = {
        0.0,          -0.0,         0x1p-149,        0x1p-150,       0x1.000001p-150, 0x1.8p-149, 0x1.fffffffp-127,
        0x1.000001p0, 0x1.000003p0, 0x1.fffffefp127, 0x1.ffffffp127, 0x1p-1074,       1e300,      INFINITY,
        NAN};
    for (size_t i = 0; i < LENGTH(edges); i++) {
        uint64_t bits;
        memcpy(&bits, &edges[i], sizeof bits);
        check_conversions(bits);
    }
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        uint64_t bits = random_below(&seed, UINT64_MAX);
        check_conversions(bits >> random_below(&seed, 64) << random_below(&seed, 64));
        check_conversions((bits & ~(0x7ffULL << 52)) | (860 + random_below(&seed, 300)) << 52);
    }
}

#define FITS(T, value) tw_element_store((tw_arg[]){TW_ARG(value)}, TW_ELEMENT(T), &(T){0})

Test(values, integers_must_fit)
{
    cr_assert(FITS(int8_t, -128) && FITS(int8_t, 127) && !FITS(int8_t, -129) && !FITS(int8_t, 128U));
    cr_assert(FITS(uint32_t, UINT32_MAX) && !FITS(uint32_t, -1) && !FITS(uint32_t, 1LL << 32));
    cr_assert(FITS(int64_t, INT64_MIN) && FITS(int64_t, (uint64_t)INT64_MAX) && !FITS(int64_t, 1ULL << 63));
    cr_assert(FITS(uint64_t, UINT64_MAX) && !FITS(uint64_t, INT64_MIN));
    cr_assert(FITS(bool, 0) && FITS(bool, true) && !FITS(bool, 2) && !FITS(bool, -1) && !FITS(bool, 1.0));
}
