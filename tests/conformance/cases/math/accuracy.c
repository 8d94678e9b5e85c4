// Each inexact function is within the loosest of its bounds in docs/math.md, and has the same bits at every level: on
// its usual range, on any magnitude, and on every pair of special values.
// run: -DSINGLE --grid 1031 mode=0 x=zeros:29x1031 y=zeros:29x1031 out=zeros:29x1031 --print x --print y --print out
// and: samples=random:1031
// ulp: exp 3 | exp2 3 | exp10 3 | expm1 3 | log 3 | log2 3 | log10 3 | log1p 2 | pow 16 | cbrt 2
// ulp: hypot 4 | rsqrt 2.5 | sin 4 | cos 4 | tan 5 | asin 4 | acos 4 | atan 5 | atan2 6 | sinh 4
// ulp: cosh 4 | tanh 5 | asinh 4 | acosh 4.5 | atanh 5 | erf 16 | erfc 16 | tgamma 16 | lgamma 16
// like: -O0
// run: -DSINGLE --grid 1031 mode=1 x=zeros:29x1031 y=zeros:29x1031 out=zeros:29x1031 --print x --print y --print out
// and: samples=random:1031
// ulp: exp 3 | exp2 3 | exp10 3 | expm1 3 | log 3 | log2 3 | log10 3 | log1p 2 | pow 16 | cbrt 2
// ulp: hypot 4 | rsqrt 2.5 | sin 4 | cos 4 | tan 5 | asin 4 | acos 4 | atan 5 | atan2 6 | sinh 4
// ulp: cosh 4 | tanh 5 | asinh 4 | acosh 4.5 | atanh 5 | erf 16 | erfc 16 | tgamma 16 | lgamma 16
// like: -O0
// run: -DSINGLE --grid 361 mode=2 x=zeros:29x361 y=zeros:29x361 out=zeros:29x361 --print x --print y --print out
// and: samples=[0,-0,1,-1,0.5,2,-2,3,-3,-0.5,1000,inf,-inf,nan,1e-45,-1e-45,1.17549435e-38,
// and: 3.4028235e38,-3.4028235e38]
// ulp: exp 3 | exp2 3 | exp10 3 | expm1 3 | log 3 | log2 3 | log10 3 | log1p 2 | pow 16 | cbrt 2
// ulp: hypot 4 | rsqrt 2.5 | sin 4 | cos 4 | tan 5 | asin 4 | acos 4 | atan 5 | atan2 6 | sinh 4
// ulp: cosh 4 | tanh 5 | asinh 4 | acosh 4.5 | atanh 5 | erf 16 | erfc 16 | tgamma 16 | lgamma 16
// like: -O0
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

#ifdef SINGLE
typedef float real;
#define REAL(name) name##f
#define MAX_EXP FLT_MAX_EXP
#else
typedef double real;
#define REAL(name) name
#define MAX_EXP DBL_MAX_EXP
#endif

enum { USUAL, ANY_MAGNITUDE, SPECIAL };

static real operand(int mode, real sample, int i, real low, real high)
{
    if (mode == ANY_MAGNITUDE)
        return REAL(ldexp)(i % 4 ? sample : -sample, i % 3 ? i % 61 - 30 : i * 7 % (2 * MAX_EXP) - MAX_EXP);
    return mode == SPECIAL ? sample : low + sample * (high - low);
}

#define ROW(call, low, high) \
    a = operand(mode, first, i, low, high); \
    out[row][i] = call; \
    x[row][i] = a; \
    y[row++][i] = b;

TW_KERNEL void evaluate(int mode, const real *samples, int n, real x[29][n], real y[29][n], real out[29][n])
{
    int i = tw_global_id(0), count = tw_len(samples), row = 0;
    real first = samples[i % count], a, b = operand(mode, samples[(i + i / count + 1) % count], i / 2, -20, 20);
    ROW(REAL(exp)(a), -100, 88)
    ROW(REAL(exp2)(a), -140, 127)
    ROW(REAL(exp10)(a), -40, 38)
    ROW(REAL(expm1)(a), -2, 2)
    ROW(REAL(log)(a), 0, 4)
    ROW(REAL(log2)(a), 0, 4)
    ROW(REAL(log10)(a), 0, 100)
    ROW(REAL(log1p)(a), -1, 2)
    ROW(REAL(pow)(a, b), 0, 4)
    ROW(REAL(cbrt)(a), -30, 30)
    ROW(REAL(hypot)(a, b), -9, 9)
    ROW(tw_rsqrt(a), 0, 9)
    ROW(REAL(sin)(a), -99, 99)
    ROW(REAL(cos)(a), -99, 99)
    ROW(REAL(tan)(a), -9, 9)
    ROW(REAL(asin)(a), -1, 1)
    ROW(REAL(acos)(a), -1, 1)
    ROW(REAL(atan)(a), -9, 9)
    ROW(REAL(atan2)(a, b), -9, 9)
    ROW(REAL(sinh)(a), -9, 9)
    ROW(REAL(cosh)(a), -9, 9)
    ROW(REAL(tanh)(a), -5, 5)
    ROW(REAL(asinh)(a), -9, 9)
    ROW(REAL(acosh)(a), 1, 9)
    ROW(REAL(atanh)(a), -1, 1)
    ROW(REAL(erf)(a), -4, 4)
    ROW(REAL(erfc)(a), -3, 9)
    ROW(REAL(tgamma)(a), -9, 30)
    // OpenCL promises nothing of lgamma, and it is hardest near its zeros, which lie below 3.
    ROW(REAL(lgamma)(a = 3 + REAL(fabs)(a)), 0, 99)
}
