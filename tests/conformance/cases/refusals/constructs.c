// What the language leaves out is refused at its line and with its reason, unless the preprocessor drops it.
// run: probe --grid 1 out=[21] --print out
// expect: 42
// run: probe --grid 1 out=[0] -DRECURSION
// refuse: @recursion | recursi
// run: probe --grid 1 out=[0] -DFUNCTION_POINTER
// refuse: @function_pointer | function pointer
// run: probe --grid 1 out=[0] -DBACKWARD_GOTO
// refuse: @backward_goto | goto
// run: probe --grid 1 out=[0] -DINWARD_GOTO
// refuse: @inward_goto | goto
// run: probe --grid 1 out=[0] -DNESTED_CASE
// refuse: @nested_case | case
// run: probe --grid 1 out=[0] -DVARIADIC
// refuse: @variadic | variadic
// run: probe --grid 1 out=[0] -DALLOCATION
// refuse: @allocation | malloc
// run: probe --grid 1 out=[0] -DLONG_DOUBLE
// refuse: @long_double | long double
// run: probe --grid 1 out=[0] -DCOMPLEX
// refuse: @complex | _Complex
// run: probe --grid 1 out=[0] -DSTATIC_LOCAL
// refuse: @static_local | static
// run: probe --grid 1 out=[0] -DGLOBAL
// refuse: @global
// run: probe --grid 1 out=[0] -DVARIABLE_ARRAY
// refuse: @variable_array
// run: probe --grid 1 out=[0] -DINTEGER_TO_POINTER
// refuse: @integer_to_pointer | pointer
// run: probe --grid 1 out=[0] -DPOINTER_IN_BUFFER
// refuse: @pointer_in_buffer | pointer
// run: probe --grid 1 out=[0] -DPOINTER_IN_ARGUMENT
// refuse: @pointer_in_argument | pointer
// run: probe --grid 1 out=[0] -DPOINTER_IN_UNION
// refuse: @pointer_in_union | pointer
// run: probe --grid 1 out=[0] -DPOINTER_IN_GROUP
// refuse: @pointer_in_group | pointer
// run: probe --grid 1 out=[0] -DBARRIER_WITHOUT_GROUP
// refuse: @barrier_without_group | TW_GROUP
// run: probe --grid 1 out=[0] -DUNDECLARED
// refuse: @undeclared | missing
// run: probe --grid 1 out=[0] -DSTORE_TO_CONST
// refuse: @store_to_const | const
// run: probe --grid 1 out=[0] -DSTATIC_ASSERTION
// refuse: @static_assertion | int is small
// run: probe --grid 1 out=[0] -DMISSING_HEADER
// refuse: @missing_header | pthread.h
// run: probe --grid 1 out=[0] -DFORMAT
// refuse: @format | %s
#include <twill/kernel.h>

static int twice(int n)
{
    return 2 * n;
}

// Each construct stands on the one line that its refusal names.
// clang-format off
#if defined RECURSION
static int down(int n) { return n ? down(n - 1) : 0; } // @recursion
#elif defined VARIADIC
static int sum(int count, ...) { return count; } // @variadic
#elif defined GLOBAL
int total; // @global
#elif defined POINTER_IN_BUFFER
TW_KERNEL void rows(int **table) {} // @pointer_in_buffer
#elif defined POINTER_IN_ARGUMENT
struct span { int *data; }; TW_KERNEL void spans(struct span s) {} // @pointer_in_argument
#elif defined POINTER_IN_GROUP
TW_KERNEL TW_GROUP(4) void shares(int *p) { TW_SHARED int *slots[4]; slots[0] = p; } // @pointer_in_group
#elif defined MISSING_HEADER
#include <pthread.h> // @missing_header
#endif

TW_KERNEL void probe(int *out)
{
#if defined FUNCTION_POINTER
    int (*chosen)(int) = twice; // @function_pointer
#elif defined BACKWARD_GOTO
    again: if (++*out < 3) goto again; // @backward_goto
#elif defined INWARD_GOTO
    goto inside; if (*out) { inside: ++*out; } // @inward_goto
#elif defined NESTED_CASE
    switch (*out) { case 0: if (*out) { case 1: ++*out; } } // @nested_case
#elif defined ALLOCATION
    int *more = malloc(4); // @allocation
#elif defined LONG_DOUBLE
    long double wide = *out; // @long_double
#elif defined COMPLEX
    float _Complex z = *out; // @complex
#elif defined STATIC_LOCAL
    static int calls = 0; // @static_local
#elif defined VARIABLE_ARRAY
    int scratch[*out]; scratch[0] = 1; // @variable_array
#elif defined INTEGER_TO_POINTER
    *out = *(int *)(uintptr_t)*out; // @integer_to_pointer
#elif defined POINTER_IN_UNION
    union { int *address; int64_t number; } pun = {out}; // @pointer_in_union
#elif defined BARRIER_WITHOUT_GROUP
    tw_barrier(); // @barrier_without_group
#elif defined UNDECLARED
    *out = missing; // @undeclared
#elif defined STORE_TO_CONST
    const int *fixed = out; *fixed = 1; // @store_to_const
#elif defined STATIC_ASSERTION
    _Static_assert(sizeof(int) == 2, "int is small"); // @static_assertion
#elif defined FORMAT
    printf("%s\n", *out); // @format
#elif defined RECURSION
    *out = down(*out);
#endif
    *out = twice(*out);
}
