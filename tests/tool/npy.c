// NumPy's .npy files.
#include "npy.h"
#include "expect.h"
#include "layouts.h"

typedef struct {
    const tw_layout *layout;
    char version;
    const char *header, *data;
    size_t data_size;
    size_t cut; // bytes to take off the end
} file;

#define DATA(bytes) .data = (bytes), .data_size = sizeof(bytes) - 1
#define HEADER(descr, order, shape) .header = "{'descr': " descr ", 'fortran_order': " order ", 'shape': " shape ", }\n"
#define DECODED(element, ...) outcome_of(decode, &(file){.layout = element, __VA_ARGS__})

static tw_value decode(tw_arena *arena, const void *data)
{
    const file *f = data;
    tw_text bytes = {.arena = arena};
    size_t length = strlen(f->header);
    tw_text_put(&bytes, TW_NPY_MAGIC);
    tw_text_append(&bytes, (char[]){f->version ? f->version : (char)1, 0}, 2);
    tw_text_append(&bytes, (const char *)&length, f->version > 1 ? 4 : 2);
    tw_text_put(&bytes, f->header);
    tw_text_append(&bytes, f->data, f->data_size);
    return tw_npy_decode(arena, f->layout, (unsigned char *)bytes.data, bytes.length - f->cut);
}

Test(npy, reads_every_version)
{
    for (char version = 1; version <= 3; version++)
        cr_expect_str_eq(DECODED(i16, .version = version, HEADER("'<i2'", "False", "(2,)"), DATA("\1\0\376\377")),
                         "2: 1 -2");
    EXPECT_MENTIONS(DECODED(i16, .version = 4, HEADER("'<i2'", "False", "(0,)")), "version 4");
}

Test(npy, reads_either_byte_order_and_either_element_order)
{
    cr_expect_str_eq(DECODED(f32, HEADER("'>f4'", "False", "(1,)"), DATA("\x3f\xc0\0\0")), "1: 1.5");
    cr_expect_str_eq(DECODED(u8, HEADER("'|u1'", "True", "(2, 3)"), DATA("\1\4\2\5\3\6")), "2x3: 1 2 3 4 5 6");
    cr_expect_str_eq(DECODED(i16, HEADER("'>i2'", "True", "(2L, 1L, 2L)"), DATA("\0\1\0\3\0\2\1\0")),
                     "2x1x2: 1 2 3 256");
    cr_expect_str_eq(DECODED(boolean, HEADER("'|b1'", "False", "()"), DATA("\1")), ": 1");
    cr_expect_str_eq(DECODED(f64, HEADER("'<f8'", "True", "(0, 3)")), "0x3:");
}

Test(npy, reads_a_field_whose_name_holds_quotes)
{
    cr_expect_str_eq(DECODED(i16, HEADER("[('5\\' 3\" \\\\', '<i2')]", "False", "()"), DATA("\7\0")), ": 7");
}

Test(npy, pairs_a_structs_scalars_whatever_the_padding)
{
    cr_expect_str_eq(DECODED(sample, HEADER("[('a', '|i1'), ('b', '>f4', (2,)), ('c', '<i2')]", "False", "(1,)"),
                             DATA("\377\x3f\xc0\0\0\x40\0\0\0\7\0")),
                     "1: {-1,{1.5,2},7}");
    cr_expect_str_eq(
        DECODED(flags, HEADER("[('a', '<i4'), ('', '|V1'), ('b', '<u4')]", "False", "()"), DATA("\3\0\0\0?\0\1\0\0")),
        ": {3,256}");
    EXPECT_MENTIONS(DECODED(flags, HEADER("[('a', '<i4'), ('b', '<u4')]", "False", "()"), DATA("\4\0\0\0\0\0\0\0")),
                    "does not fit");
}

Test(npy, names_a_wrong_dtype)
{
    cr_expect_str_eq(DECODED(f32, HEADER("'<f8'", "False", "(0,)")),
                     "the file's dtype is float64, but float needs float32");
    EXPECT_MENTIONS(DECODED(boolean, HEADER("'|u1'", "False", "(0,)")), "uint8");
    EXPECT_MENTIONS(DECODED(f32, HEADER("'<U3'", "False", "(0,)")), "'<U3' is not a number");
    EXPECT_MENTIONS(DECODED(f32, HEADER("'|O'", "False", "(0,)")), "'|O' is not a number");
    EXPECT_MENTIONS(DECODED(sample, HEADER("'<f4'", "False", "(0,)")), "holds 1 scalar, but struct sample has 4");
    EXPECT_MENTIONS(DECODED(sample, HEADER("[('a', '|i1'), ('b', '<f8', (2,)), ('c', '<i2')]", "False", "(0,)")),
                    "scalar 2 of the file's dtype is float64");
    EXPECT_MENTIONS(DECODED(sample, HEADER("[('a', '|i1', (1000000000,))]", "False", "(0,)")),
                    "more than the 4 scalars");
}

Test(npy, names_what_is_short_or_damaged)
{
    EXPECT_MENTIONS(DECODED(i16, HEADER("'<i2'", "False", "(2,)"), DATA("abcd"), .cut = 1),
                    "needs 4 bytes of data, and it has 3");
    EXPECT_MENTIONS(DECODED(i16, HEADER("'<i2'", "False", "(2,)"), DATA("abcd"), .cut = 9), "ends inside its header");
    EXPECT_MENTIONS(DECODED(i16, .header = "", .cut = 7), "not a .npy file");
    EXPECT_MENTIONS(DECODED(i16, .header = "{'descr': '<i2'}"), "has no 'shape'");
    EXPECT_MENTIONS(DECODED(i16, .header = "{'descr': '<i2"), "damaged");
    EXPECT_MENTIONS(DECODED(i16, .header = "{'descr': '<i2\\"), "damaged");
    EXPECT_MENTIONS(DECODED(i16, .header = "{'descr': '<i2', 'fortran_order': False, 'shape': ()}\r", DATA("\nab")),
                    "line endings");
    EXPECT_MENTIONS(DECODED(i16, HEADER("'<i2'", "False", "(-1,)")), "damaged");
    EXPECT_MENTIONS(DECODED(i16, HEADER("'<i2'", "False", "(1,1,1,1,1,1,1)")), "7 dimensions");
    EXPECT_MENTIONS(DECODED(i16, HEADER("'<i2'", "False", "(4294967296, 4294967296)")), "larger than any memory");
}

typedef struct {
    const tw_layout *layout;
    const char *text, *dictionary;
} trip;

static tw_value save_and_load(tw_arena *arena, const void *data)
{
    const trip *t = data;
    tw_value value = tw_value_parse(arena, t->layout, t->text);
    tw_text bytes = tw_npy_header(arena, &value);
    cr_expect_eq(bytes.length % 64, 0);
    EXPECT_MENTIONS(bytes.data + 10, t->dictionary);
    tw_text_append(&bytes, (const char *)value.data, tw_value_size(&value));
    return tw_npy_decode(arena, t->layout, (unsigned char *)bytes.data, bytes.length);
}

Test(npy, writes_what_numpy_would)
{
    cr_expect_str_eq(
        outcome_of(save_and_load, &(trip){f32, "[1.5]", "{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }"}),
        "1: 1.5");
    cr_expect_str_eq(
        outcome_of(save_and_load, &(trip){boolean, "[[1],[0]]", "'|b1', 'fortran_order': False, 'shape': (2, 1)"}),
        "2x1: 1 0");
    cr_expect_str_eq(
        outcome_of(
            save_and_load,
            &(trip){sample, "{1,{2,3},4}",
                    "[('tag', '|i1'), ('', '|V3'), ('weights', '<f4', (2, )), ('count', '<i2'), ('', '|V2'), ]"}),
        ": {1,{2,3},4}");
    cr_expect_str_eq(outcome_of(save_and_load, &(trip){flags, "[{-1,9}]", "'|V4'"}), "1: {-1,9}");
}
