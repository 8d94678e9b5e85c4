// Generated kernels use these macros where Twill defines a result that C does not. native.h spells that result out.
#include <twill/kernel.h>

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#define SHIFT(a, op, b) (a op b)
#define DIVIDE(a, b) (a / b)
#define REMAINDER(a, b) (a % b)
#define TO(T, real) ((T)real)
#define HIGH(T, a, b) tw_mul_high((T)a, (T)b)
#define FUSE_LEFT(T, a, b, op, c) ((T)a * (T)b op(T) c)
#define FUSE_RIGHT(T, c, op, a, b) ((T)c op(T) a * (T)b)
#define LEAST(a, b) (a < b ? a : b)
#define MOST(a, b) (a > b ? a : b)
