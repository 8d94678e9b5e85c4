// Every conversion prints what the C library would, on every device.
// run: show --grid 1 small=-5 big=-1234567890123 real=2.5 letter=65
// output: -5 -5 4294967291 fffffffb FFFFFFFB 37777777773 A %
// output: [   -5] [-5   ] [-0005] [+65] [ 65] [065] [0x41] [    65] [65  ]
// output: -1234567890123 18446742839141661493 fffffee08e04fb35 -1234567890123 8 251 -5 65531
// output: 2.500000 2.50 2.500000e+00 2.5 0x1.4p+1 [   2.5] [2.5E+10] 2.500
// output: inf -inf -0.0 0.10000000149011612
// output: odd|ven|  od|"quoted" \ café
// output: [AB] [ABCDEFGH] [ABCDEFGH ] [] [a string of some length] [A ]
// output: -1912276171 of 1, then 2
// output: no values, then a line in two parts
// run: unterminated --grid 1 text=[65,66] length=2
// output: AB
// run: unterminated --grid 1 text=[65,66] length=-1
// fault: out of bounds | @string | index 2 | length 2
#include <inttypes.h>
#include <twill/kernel.h>

TW_KERNEL void show(int small, int64_t big, float real, char letter)
{
    printf("%d %i %u %x %X %o %c %%\n", small, small, small, small, small, small, letter);
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%#x] [%*d] [%*d]\n", small, small, small, letter, letter, letter,
           letter, 6, letter, small + 1, letter);
    printf("%ld %llu %" PRIx64 " %" PRId64 " %zu %hhu %hd %hu\n", big, (unsigned long long)big, big, big, sizeof big,
           small, small, small);
    printf("%f %.2f %e %g %a [%6.1f] [%G] %.*f\n", real, real, real, real, real, real, real * 1e10, 3, real);
    printf("%f %g %.1f %.17g\n", real / 0, -real / 0, -0 * real * -1, real / 25);
    const char *parity = letter % 2 ? "odd" : "even";
    printf("%s|%s|%4.2s|\"quoted\" \\ café\n", parity, "even" + 1, parity);
    char own[8];
    for (int i = 0; i < 8; i++)
        own[i] = letter + i;
    printf("[%.2s] [%.8s] [%-9.*s] [%s] [%.*s] [%*.1s]\n", own, own, 8, own, "", small, "a string of some length", -2,
           own);
    int count = 0;
    printf("%d of %d, ", big, ++count, ++count, "ignored");
    printf("then %d\n", count);
    printf("no values, ");
    printf("then a line in two parts\n");
}

TW_KERNEL void unterminated(const char *text, int length)
{
    printf("%.*s\n", length, text); // @string
}
