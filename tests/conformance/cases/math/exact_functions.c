// The functions of math.h whose results are exact give the C library's bits; fmin and fmax ignore a NaN.
// run: --grid 67,17 -DT=float -DF(name)=name##f out=zeros:20x17x67 --print out
// and: edges=[0,-0,1,-1,0.5,-0.5,1.5,2.5,-2.5,3,0.1,0.49999997,1.0000001,0.99999994,8388607.5,8388609,16777216,
// and: 1e-45,-1e-45,1.1754942e-38,1.17549435e-38,1e-20,-3e19,1e20,3.4028235e38,-3.4028235e38,inf,-inf,nan,
// and: 3.14159274,-7.25,123456.79,0.333333343]
// digest: 53a39629e4d8bd29
// run: --grid 67,17 -DT=double -DF(name)=name out=zeros:20x17x67 --print out
// and: edges=[0,-0,1,-1,0.5,-0.5,1.5,2.5,-2.5,3,0.1,0.49999999999999994,1.0000000000000002,0.9999999999999999,
// and: 4503599627370495.5,4503599627370497,9007199254740992,5e-324,-5e-324,2.225073858507201e-308,
// and: 2.2250738585072014e-308,1e-160,-3e154,1e160,1.7976931348623157e308,-1.7976931348623157e308,inf,-inf,nan,
// and: 3.141592653589793,-7.25,123456.789,0.3333333333333333]
// digest: e23eb311b0ad472d
#include <math.h>
#include <twill/kernel.h>

#define PUT(value) out[row++][y][x] = (value)

TW_KERNEL void exact(int count, const T edges[count], T out[20][17][67])
{
    int x = tw_global_id(0), y = tw_global_id(1), pair = y * 67 + x, row = 0, exponent;
    T a = edges[pair % count], b = edges[pair / count % count], whole;
    PUT(F(fabs)(a)), PUT(F(copysign)(a, b == b ? b : 1)), PUT(F(fdim)(a, b));
    // C leaves open which of two zeros is the less.
    PUT(F(fmin)(a, b) + (a == b ? 0 : -(T)0)), PUT(F(fmax)(a, b) + (a == b ? 0 : -(T)0));
    PUT(F(floor)(a)), PUT(F(ceil)(a)), PUT(F(trunc)(a)), PUT(F(round)(a)), PUT(F(rint)(a));
    PUT(F(fmod)(a, b)), PUT(F(remainder)(a, b)), PUT(F(nextafter)(a, b));
    PUT(F(ldexp)(a, (pair / count - 16) * (int)(sizeof a * sizeof a)));
    PUT(F(frexp)(a, &exponent)), PUT(isfinite(a) ? exponent : 0);
    PUT(F(modf)(a, &whole)), PUT(whole);
    PUT(F(fabs)(a) < 1e9 ? F(lround)(a) + 2 * F(lrint)(a) : 0);
    PUT(!!isnan(a) + 2 * !!isinf(a) + 4 * !!isfinite(a) + 8 * !!isnormal(a) + 16 * (a == a && signbit(a)));
}
