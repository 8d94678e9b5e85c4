// The exact floating operations give IEEE 754's bits, for every pair of edge values and for random ones.
// run: --grid 67,17 -DT=float -DF(name)=name##f out=zeros:18x17x67 --print out
// and: edges=[0,-0,1,-1,0.5,-0.5,1.5,2.5,-2.5,3,0.1,0.49999997,1.0000001,0.99999994,8388607.5,8388609,16777216,
// and: 1e-45,-1e-45,1.1754942e-38,1.17549435e-38,1e-20,-3e19,1e20,3.4028235e38,-3.4028235e38,inf,-inf,nan,
// and: 3.14159274,-7.25,123456.79,0.333333343]
// digest: 678fd433dff07ae7
// run: --grid 67,17 -DT=float -DF(name)=name##f out=zeros:18x17x67 edges=random:33 --print out
// digest: 03829c03529a12df
// run: --grid 67,17 -DT=double -DF(name)=name out=zeros:18x17x67 --print out
// and: edges=[0,-0,1,-1,0.5,-0.5,1.5,2.5,-2.5,3,0.1,0.49999999999999994,1.0000000000000002,0.9999999999999999,
// and: 4503599627370495.5,4503599627370497,9007199254740992,5e-324,-5e-324,2.225073858507201e-308,
// and: 2.2250738585072014e-308,1e-160,-3e154,1e160,1.7976931348623157e308,-1.7976931348623157e308,inf,-inf,nan,
// and: 3.141592653589793,-7.25,123456.789,0.3333333333333333]
// digest: bf044076ff7a942a
// run: --grid 67,17 -DT=double -DF(name)=name out=zeros:18x17x67 edges=random:33 --print out
// digest: b167f52ad90c0e9b
#include <math.h>
#include <twill/kernel.h>

#define PUT(value) out[row++][y][x] = (value)

TW_KERNEL void operate(int count, const T edges[count], T out[18][17][67])
{
    int x = tw_global_id(0), y = tw_global_id(1), pair = y * 67 + x, row = 0;
    T a = edges[pair % count], b = edges[pair / count % count], c = edges[pair * 7 % 31];
    PUT(a + b), PUT(a - b), PUT(a * b), PUT(a / b), PUT(-a);
    PUT(F(sqrt)(a / b)), PUT(F(fma)(a, b, c));
    PUT((a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b) + 16 * (a == b) + 32 * (a != b) + 64 * !(a < b));
    PUT(!a + 2 * (a && b) + 4 * (a || b) + 8 * (a == a));
    PUT(a < b ? a : b), PUT(a > b ? a : b);
    // Each of these would change if it were simplified as in algebra.
    PUT(a + 0), PUT(0 - a), PUT(a * 0), PUT(a - a), PUT(a / 3), PUT(a + b + c), PUT(a * 3 * 5 / 4);
}
