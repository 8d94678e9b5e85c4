// The questions of `twill conform --native`. X(label, expression): `one` is 1, but the compiler cannot know that.
#define TW_PROBES(X) \
    X("sizeof(bool)", sizeof(bool)) \
    X("sizeof(long)", sizeof(long)) \
    X("sizeof(enum)", sizeof(enum small)) \
    X("sizeof(struct { char; long; })", sizeof(struct padded)) \
    X("(char)255", (char)(255 * one)) \
    X("1 << 33", one << 33 * one) \
    X("1 << -1", one << -one) \
    X("INT_MAX + 1 > INT_MAX", grows(2147483646 + one)) \
    X("(int)3e9f", (int)(3e9f * (float)one)) \
    X("(int)NAN", (int)from_bits(0x7fc00000 + one)) \
    X("(unsigned)-1.0f", (unsigned)-(float)one) \
    X("(unsigned char)300.0f", (unsigned char)(300.0f * (float)one)) \
    X("a * b - c is fused", fuses(from_bits(0x3f800400 * one))) \
    X("p = a * b; p - c is fused", fuses_across_statements(from_bits(0x3f800400 * one))) \
    X("subnormal floats are kept", to_bits(from_bits(2 * one) * 0.5f)) \
    X("misrounded a / b, of 4096", misrounded_quotients(one)) \
    X("misrounded sqrt(a), of 4096", misrounded_roots(one)) \
    X("100 / 0", 100 / (one - (int)cells[2])) \
    X("INT_MIN / -1", (-2147483647 - one) / -(int)cells[2])
