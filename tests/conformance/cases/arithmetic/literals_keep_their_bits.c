// Literals and specialised values reach the device unchanged, and values that compare equal get code of their own.
// run: --grid 1 value=0 single=zeros:6 twice=zeros:7 --print single --print twice
// expect: 0.3 1e-45 3.4028235e38 -0 16777218 1.1754944e-38 0.3 0.30000001192092896 5e-324 1e-310 123456789.12345679 0 inf
// run: --grid 1 value=-0 single=zeros:6 twice=zeros:7 --print twice
// expect: 0.3 0.30000001192092896 5e-324 1e-310 123456789.12345679 -0 -inf
#include <float.h>
#include <twill/kernel.h>

TW_KERNEL void literals(TW_SPECIALIZED double value, float *single, double *twice)
{
    *single++ = 3e-1F;
    *single++ = FLT_TRUE_MIN;
    *single++ = 0x1.fffffep127f;
    *single++ = -0.0f;
    *single++ = 16777217.000000001f; // by way of double it would be a tie, and round down
    *single++ = FLT_MIN;

    *twice++ = .3;
    *twice++ = .3f;
    *twice++ = 0x1p-1074;
    *twice++ = 1e-310;
    *twice++ = 123456789.123456789;
    *twice++ = value;
    *twice++ = 1 / value;
}
