// The types of expressions, _Generic, enums, declarators, scopes, and structs passed and returned by value.
// run: --grid 3 out=zeros:3x48 --print out
// digest: ebc11116fd30c64c
#include <limits.h>
#include <math.h>
#include <stdalign.h>
#include <stdbool.h>
#include <twill/kernel.h>

#define PUT(value) (*next++ = (int64_t)(value))
#define KIND(x) \
    _Generic((x), bool : 1, char : 2, signed char : 3, int : 4, unsigned : 5, long : 6, unsigned long : 7, \
             long long : 8, unsigned long long : 9, float : 10, double : 11, char * : 12, const int * : 13, \
             default : 0)
#define MAGNITUDE(x) _Generic((x), float : fabsf, double : fabs, default : abs)(x)

typedef int T, *pointers[2], (*row_pointer)[3];
enum small { LOW = -1, HIGH = 1 };
enum __attribute__((packed)) byte { MOST = 255 };
enum large { HUGE = 1L << 40 };

typedef struct {
    float v[3];
} vec;

typedef struct {
    vec rows[20];
    alignas(16) char tag;
} matrix;

float fabsf(float);
static vec scaled(vec, float);

static vec scaled(vec a, float by)
{
    for (int i = 0; i < 3; i++)
        a.v[i] *= by;
    return a;
}

static matrix filled(int seed)
{
    matrix m = {.tag = 'm'};
    for (int i = 0; i < 60; i++)
        m.rows[i / 3].v[i % 3] = (float)(i + seed);
    if (seed)
        return m;
    m.tag++;
    return m;
}

static int shadows(T value)
{
    T result = value;
    {
        enum { T = 5 };
        struct vec {
            char c;
        } value = {T};
        result += T * value.c + (int)sizeof(struct vec);
    }
    for (T T = 0; T < 2; T++)
        result += T;
    return (T)result;
}

TW_KERNEL void types(int64_t out[3][48])
{
    int k = (int)tw_global_id(0);
    int64_t *next = out[k];
    const int fixed[2] = {1, 2};
    char c = (char)k;
    PUT(KIND(c) + 100 * KIND(+c) + 10000 * KIND('a'));
    PUT(KIND(1u + 1L) + 100 * KIND(1ul + 1LL) + 10000 * KIND(1u << 1L));
    PUT(KIND(k ? 1 : 1.0f) + 100 * KIND(k ? c : c) + 10000 * KIND((bool)k));
    PUT(KIND("text") + 100 * KIND(fixed) + 10000 * KIND(fixed[0]));
    PUT(KIND(2147483648) + 100 * KIND(0x80000000) + 10000 * KIND(sizeof k));
    PUT(KIND(k < 1) + 100 * KIND(!1.0) + 10000 * KIND(next - next));
    PUT(KIND((enum small)k) + 100 * KIND(MOST) + 10000 * KIND(HUGE) + 1000000 * KIND((c++, c)));
    PUT(sizeof(enum byte) + 10 * sizeof(enum large) + 100 * sizeof(pointers) + 10000 * sizeof *(row_pointer)0);
    PUT(sizeof(matrix) * 100 + alignof(matrix) + sizeof(c++) + c);
    PUT(MAGNITUDE(-k - 0.5f) * 2 + MAGNITUDE(-k));
    PUT(-1 < 1u);
    PUT(-1 < 1L + 0u);
    PUT((unsigned char)(k - 1) + (signed char)(k + 126) + (short)(k * 40000));
    PUT(INT_MIN / (k + 1u));

    bool truth = k;
    uint8_t byte = 250;
    float real = 1.5f;
    PUT(truth++ + 2 * (truth -= 1) * 0);
    PUT(byte += 3 * k);
    PUT(byte >>= 1);
    PUT(byte *= 1.5);
    PUT((real++, real--, --real) * 2);
    PUT((k, c = (char)(k + 200)));

    vec a = {{1, 2, 3}}, b, d;
    d = b = scaled(scaled(a, 2), (float)k);
    PUT(a.v[2] + 10 * b.v[2] + 1000 * d.v[k] + scaled(a, 5).v[k]);
    matrix m = filled(k);
    m.rows[k] = (k ? m : filled(7)).rows[19];
    PUT(m.rows[k].v[1] + m.tag + filled(1).rows[k].v[k]);
    PUT(shadows(k));
    PUT(sizeof __func__ + __func__[k]);
    PUT(__builtin_expect(k > 1, 0) + (size_t) & ((matrix *)0)->tag);
}
