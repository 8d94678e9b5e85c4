#include "rig.h"

enum { TILE = 256 * 29 };

typedef bool chooses(const array *in, const array *flags, int64_t i);

static bool is_odd(const array *in, const array *flags, int64_t i)
{
    (void)flags;
    return AT(span, *in, i).hash % 2;
}

static bool is_flagged(const array *in, const array *flags, int64_t i)
{
    (void)in;
    return get(flags, i) != 0;
}

static bool begins_run(const array *in, const array *flags, int64_t i)
{
    (void)flags;
    return i == 0 || get(in, i) != get(in, i - 1);
}

static void finish_selection(array out, array count, array in, const array *flags, chooses *choice, bool is_partition)
{
    int64_t next = 0;
    for (int wanted = true; wanted >= !is_partition; wanted--) {
        for (int64_t i = 0; i < in.count; i++)
            if (choice(&in, flags, i) == wanted)
                memcpy(at(&out, next++), at(&in, i), in.view.element.size);
        if (wanted)
            set(&count, 0, (long double)next);
    }
    FINISH(count);
    FINISH(out);
    FINISH(in);
}

static void select_by_a_predicate(tw_rig *d)
{
    tw_function *odd = function_named(d, "is_odd");
    int64_t n;
    EACH_SIZE(n, d, 29, 65, TILE, large_size(d, TILE * 29, 2 * TILE)) {
        array in = new_spans(d, n, DENSE, 1000), out = NEW_ARRAY(d, span, n), count = NEW_ARRAY(d, int32_t, 1);
        bool is_partition = n % 3 == 0;
        OK(is_partition ? tw_partition(d->q, out.view, count.view, in.view, odd)
                        : tw_select(d->q, out.view, count.view, in.view, odd));
        finish_selection(out, count, in, NULL, is_odd, is_partition);
    }
    tw_release(odd);
}

static void select_by_flags(tw_rig *d)
{
    int64_t n;
    EACH_SIZE(n, d, 29, 65, TILE, large_size(d, TILE * 29, 2 * TILE)) {
        array in = new_keys(d, TW_ELEMENT(double), n, DENSE),
              flags = new_numbers(d, TW_ELEMENT(int8_t), n, DENSE, -1, 2);
        array out = NEW_ARRAY(d, double, n), count = NEW_ARRAY(d, uint64_t, 1);
        bool is_partition = n % 3 != 1;
        OK(is_partition ? tw_partition_flagged(d->q, out.view, count.view, in.view, flags.view)
                        : tw_select_flagged(d->q, out.view, count.view, in.view, flags.view));
        finish_selection(out, count, in, &flags, is_flagged, is_partition);
        FINISH(flags);
    }
}

static void select_unique_in_place(tw_rig *d)
{
    int64_t n;
    EACH_SIZE(n, d, 29, 65, TILE, large_size(d, TILE * 29, 2 * TILE)) {
        array in = new_runs(d, n, n % 2 ? 3 : 9000), out = NEW_ARRAY(d, int32_t, n), count = NEW_ARRAY(d, int64_t, 1);
        memcpy(out.image, in.image, in.image_size);
        upload(&out);
        OK(tw_unique(d->q, out.view, count.view, out.view));
        finish_selection(out, count, in, NULL, begins_run, false);
    }
}

const tw_check selection_checks[] = {
    CHECK(select_by_a_predicate),
    CHECK(select_by_flags),
    CHECK(select_unique_in_place),
    {0},
};
