// Each inexact function of a double is within the loosest of its bounds in docs/math.md, and has the same bits at every
// level: on its usual range, on any magnitude, and on every pair of special values.
// run: --grid 1031 mode=0 x=zeros:29x1031 y=zeros:29x1031 out=zeros:29x1031 --print x --print y --print out
// and: samples=random:1031
// ulp: exp 3 | exp2 3 | exp10 3 | expm1 3 | log 3 | log2 3 | log10 3 | log1p 2 | pow 16 | cbrt 4
// ulp: hypot 4 | rsqrt 2 | sin 4 | cos 4 | tan 5 | asin 4 | acos 4 | atan 5 | atan2 6 | sinh 4
// ulp: cosh 4 | tanh 5 | asinh 4 | acosh 4 | atanh 5 | erf 16 | erfc 16 | tgamma 16 | lgamma 16
// like: -O0
// run: --grid 1031 mode=1 x=zeros:29x1031 y=zeros:29x1031 out=zeros:29x1031 --print x --print y --print out
// and: samples=random:1031
// ulp: exp 3 | exp2 3 | exp10 3 | expm1 3 | log 3 | log2 3 | log10 3 | log1p 2 | pow 16 | cbrt 4
// ulp: hypot 4 | rsqrt 2 | sin 4 | cos 4 | tan 5 | asin 4 | acos 4 | atan 5 | atan2 6 | sinh 4
// ulp: cosh 4 | tanh 5 | asinh 4 | acosh 4 | atanh 5 | erf 16 | erfc 16 | tgamma 16 | lgamma 16
// like: -O0
// run: --grid 361 mode=2 x=zeros:29x361 y=zeros:29x361 out=zeros:29x361 --print x --print y --print out
// and: samples=[0,-0,1,-1,0.5,2,-2,3,-3,-0.5,1000,inf,-inf,nan,5e-324,-5e-324,2.2250738585072014e-308,
// and: 1.7976931348623157e308,-1.7976931348623157e308]
// ulp: exp 3 | exp2 3 | exp10 3 | expm1 3 | log 3 | log2 3 | log10 3 | log1p 2 | pow 16 | cbrt 4
// ulp: hypot 4 | rsqrt 2 | sin 4 | cos 4 | tan 5 | asin 4 | acos 4 | atan 5 | atan2 6 | sinh 4
// ulp: cosh 4 | tanh 5 | asinh 4 | acosh 4 | atanh 5 | erf 16 | erfc 16 | tgamma 16 | lgamma 16
// like: -O0
#include <float.h>
#include <math.h>
#include <twill/kernel.h>

enum { USUAL, ANY_MAGNITUDE, SPECIAL };

static double operand(int mode, double sample, int i, double low, double high)
{
    if (mode == ANY_MAGNITUDE)
        return ldexp(i % 4 ? sample : -sample, i % 3 ? i % 61 - 30 : i * 7 % (2 * DBL_MAX_EXP) - DBL_MAX_EXP);
    return mode == SPECIAL ? sample : low + sample * (high - low);
}

#define ROW(call, low, high) \
    a = operand(mode, first, i, low, high); \
    out[row][i] = call; \
    x[row][i] = a; \
    y[row++][i] = b;

TW_KERNEL void evaluate(int mode, const double *samples, int n, double x[29][n], double y[29][n], double out[29][n])
{
    int i = tw_global_id(0), count = tw_len(samples), row = 0;
    double first = samples[i % count], a, b = operand(mode, samples[(i + i / count + 1) % count], i / 2, -20, 20);
    ROW(exp(a), -100, 88)
    ROW(exp2(a), -140, 127)
    ROW(exp10(a), -40, 38)
    ROW(expm1(a), -2, 2)
    ROW(log(a), 0, 4)
    ROW(log2(a), 0, 4)
    ROW(log10(a), 0, 100)
    ROW(log1p(a), -1, 2)
    ROW(pow(a, b), 0, 4)
    ROW(cbrt(a), -30, 30)
    ROW(hypot(a, b), -9, 9)
    ROW(tw_rsqrt(a), 0, 9)
    ROW(sin(a), -99, 99)
    ROW(cos(a), -99, 99)
    ROW(tan(a), -9, 9)
    ROW(asin(a), -1, 1)
    ROW(acos(a), -1, 1)
    ROW(atan(a), -9, 9)
    ROW(atan2(a, b), -9, 9)
    ROW(sinh(a), -9, 9)
    ROW(cosh(a), -9, 9)
    ROW(tanh(a), -5, 5)
    ROW(asinh(a), -9, 9)
    ROW(acosh(a), 1, 9)
    ROW(atanh(a), -1, 1)
    ROW(erf(a), -4, 4)
    ROW(erfc(a), -3, 9)
    ROW(tgamma(a), -9, 30)
    // OpenCL promises nothing of lgamma, and it is hardest near its zeros, which lie below 3.
    ROW(lgamma(a = 3 + fabs(a)), 0, 99)
}
