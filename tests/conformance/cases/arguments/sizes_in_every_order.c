// Parameters of 1, 2, 4 and 8 bytes and views each follow every other, in a kernel with the most parameters allowed.
// run: --grid 1 a=-128 b=255 c=-32768 d=1 e=-2147483648 f=-3 g=-9223372036854775808 h=0 i=[-9] j=65535 k=259
// and: l=-2.5 m=32769 n=0.1 o=-2 p=[40000] q=4294967295 r=1e-45 s=9223372036854775807 t=66051 u=[0.75]
// and: v=-0 w=4294967297 x=[-4294967296] y=[200] z=129 odd={1,2,3} fixed=-300 after_odd=5 odd_again={4,5,6}
// and: whole=zeros:24 real=zeros:5 --print whole --print real
// expect: -128 255 -32768 1 -2147483648 -3 -9223372036854775808 0 -9 65535 259 32769 -2
// expect: 40000 4294967295 9223372036854775807 66051 4294967297 -4294967296 200 129 -300 5 123456
// expect: -2.5 0.1 1.401298464324817e-45 0.75 -0
#include <stdbool.h>
#include <twill/kernel.h>

struct odd {
    uint8_t a, b, c;
};

TW_KERNEL void copy_out(int8_t a, uint8_t b, int16_t c, bool d, int32_t e, char f, int64_t g, bool h, const int8_t *i,
                        uint16_t j, int16_t k, float l, uint16_t m, double n, int16_t o, const uint16_t *p, uint32_t q,
                        float r, uint64_t s, int32_t t, const float *u, double v, int64_t w, const int64_t *x,
                        const uint8_t *y, uint8_t z, struct odd odd, TW_SPECIALIZED int16_t fixed, int32_t after_odd,
                        struct odd odd_again, int64_t *whole, double *real)
{
    int digits = 1000 * (100 * odd.a + 10 * odd.b + odd.c) + 100 * odd_again.a + 10 * odd_again.b + odd_again.c;
    int64_t integers[] = {a, b, c, d, e, f, g, h, *i, j, k, m, o, *p, q, s, t, w, *x, *y, z, fixed, after_odd, digits};
    double reals[] = {l, n, r, *u, v};
    memcpy(whole, integers, sizeof integers);
    memcpy(real, reals, sizeof reals);
}
