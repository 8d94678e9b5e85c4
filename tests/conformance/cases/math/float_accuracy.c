// Each inexact function of a float is within the loosest of its bounds in docs/math.md, and has the same bits at every
// level: on its usual range, on any magnitude, and on every pair of special values.
// run: --grid 1031 mode=0 x=zeros:29x1031 y=zeros:29x1031 out=zeros:29x1031 --print x --print y --print out
// and: samples=random:1031
// ulp: exp 3 | exp2 3 | exp10 3 | expm1 3 | log 3 | log2 3 | log10 3 | log1p 2 | pow 16 | cbrt 2
// ulp: hypot 4 | rsqrt 2.5 | sin 4 | cos 4 | tan 5 | asin 4 | acos 4 | atan 5 | atan2 6 | sinh 4
// ulp: cosh 4 | tanh 5 | asinh 4 | acosh 4.5 | atanh 5 | erf 16 | erfc 16 | tgamma 16 | lgamma 16
// like: -O0
// run: --grid 1031 mode=1 x=zeros:29x1031 y=zeros:29x1031 out=zeros:29x1031 --print x --print y --print out
// and: samples=random:1031
// ulp: exp 3 | exp2 3 | exp10 3 | expm1 3 | log 3 | log2 3 | log10 3 | log1p 2 | pow 16 | cbrt 2
// ulp: hypot 4 | rsqrt 2.5 | sin 4 | cos 4 | tan 5 | asin 4 | acos 4 | atan 5 | atan2 6 | sinh 4
// ulp: cosh 4 | tanh 5 | asinh 4 | acosh 4.5 | atanh 5 | erf 16 | erfc 16 | tgamma 16 | lgamma 16
// like: -O0
// run: --grid 361 mode=2 x=zeros:29x361 y=zeros:29x361 out=zeros:29x361 --print x --print y --print out
// and: samples=[0,-0,1,-1,0.5,2,-2,3,-3,-0.5,1000,inf,-inf,nan,1e-45,-1e-45,1.17549435e-38,
// and: 3.4028235e38,-3.4028235e38]
// ulp: exp 3 | exp2 3 | exp10 3 | expm1 3 | log 3 | log2 3 | log10 3 | log1p 2 | pow 16 | cbrt 2
// ulp: hypot 4 | rsqrt 2.5 | sin 4 | cos 4 | tan 5 | asin 4 | acos 4 | atan 5 | atan2 6 | sinh 4
// ulp: cosh 4 | tanh 5 | asinh 4 | acosh 4.5 | atanh 5 | erf 16 | erfc 16 | tgamma 16 | lgamma 16
// like: -O0
#include <float.h>
#include <math.h>
#include <twill/kernel.h>

enum { USUAL, ANY_MAGNITUDE, SPECIAL };

static float operand(int mode, float sample, int i, float low, float high)
{
    if (mode == ANY_MAGNITUDE)
        return ldexpf(i % 4 ? sample : -sample, i % 3 ? i % 61 - 30 : i * 7 % (2 * FLT_MAX_EXP) - FLT_MAX_EXP);
    return mode == SPECIAL ? sample : low + sample * (high - low);
}

#define ROW(call, low, high) \
    a = operand(mode, first, i, low, high); \
    out[row][i] = call; \
    x[row][i] = a; \
    y[row++][i] = b;

TW_KERNEL void evaluate(int mode, const float *samples, int n, float x[29][n], float y[29][n], float out[29][n])
{
    int i = tw_global_id(0), count = tw_len(samples), row = 0;
    float first = samples[i % count], a, b = operand(mode, samples[(i + i / count + 1) % count], i / 2, -20, 20);
    ROW(expf(a), -100, 88)
    ROW(exp2f(a), -140, 127)
    ROW(exp10f(a), -40, 38)
    ROW(expm1f(a), -2, 2)
    ROW(logf(a), 0, 4)
    ROW(log2f(a), 0, 4)
    ROW(log10f(a), 0, 100)
    ROW(log1pf(a), -1, 2)
    ROW(powf(a, b), 0, 4)
    ROW(cbrtf(a), -30, 30)
    ROW(hypotf(a, b), -9, 9)
    ROW(tw_rsqrt(a), 0, 9)
    ROW(sinf(a), -99, 99)
    ROW(cosf(a), -99, 99)
    ROW(tanf(a), -9, 9)
    ROW(asinf(a), -1, 1)
    ROW(acosf(a), -1, 1)
    ROW(atanf(a), -9, 9)
    ROW(atan2f(a, b), -9, 9)
    ROW(sinhf(a), -9, 9)
    ROW(coshf(a), -9, 9)
    ROW(tanhf(a), -5, 5)
    ROW(asinhf(a), -9, 9)
    ROW(acoshf(a), 1, 9)
    ROW(atanhf(a), -1, 1)
    ROW(erff(a), -4, 4)
    ROW(erfcf(a), -3, 9)
    ROW(tgammaf(a), -9, 30)
    // OpenCL promises nothing of lgamma, and it is hardest near its zeros, which lie below 3.
    ROW(lgammaf(a = 3 + fabsf(a)), 0, 99)
}
