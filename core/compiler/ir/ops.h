// The one table of opcodes, and the one table of math functions.
#pragma once

enum {
    IR_PURE = 1 << 0,     // a function of its operands that is safe to compute anywhere, even where it is not needed
    IR_LEAF = 1 << 1,     // pure with no operand: it stands in no region, and is in scope everywhere
    IR_ARITH = 1 << 2,    // pure, works lane by lane on vectors, and tw_ir_eval knows its value
    IR_COMMUTES = 1 << 3, // in its first two operands
    IR_COMPARES = 1 << 4,
    IR_READS = 1 << 5,  // memory, through operand 0
    IR_WRITES = 1 << 6, // likewise
    IR_EFFECT = 1 << 7, // stays even if its value is unused
    IR_NESTS = 1 << 8,  // has regions
    IR_ENDS = 1 << 9,   // is the last of its region
    IR_GROUP_WIDE = 1 << 10,
    IR_WARP_WIDE = 1 << 11,
};

#define IR_LEAF_OP (IR_PURE | IR_LEAF)
#define IR_ARITH_OP (IR_PURE | IR_ARITH)
#define IR_ANY_COUNT (-1)

// X(NAME, name, operands, flags). Integers have no sign of their own, and wrap. Every pure operation is total.
// Unless a comment says otherwise, the operands and the result have one type.
#define IR_OPS(X) \
    /* `imm` holds the bits, zero-extended; of an IR_OBJ, the object's index. */ \
    X(CONST, const, 0, IR_LEAF_OP) \
    /* The value of kind `access.cell` at offset `imm` of the argument block. */ \
    X(ARG, arg, 0, IR_LEAF_OP) \
    /* `imm` is the dimension. A local id is IR_I32, the others IR_I64. The grid's size is an IR_ARG. */ \
    X(GLOBAL_ID, global_id, 0, IR_LEAF_OP) \
    X(GROUP_ID, group_id, 0, IR_LEAF_OP) \
    X(LOCAL_ID, local_id, 0, IR_LEAF_OP) \
    /* IR_I32: the item's number in its group, x first. Its low 5 bits are its lane. */ \
    X(LOCAL_INDEX, local_index, 0, IR_LEAF_OP) \
\
    X(ADD, add, 2, IR_ARITH_OP | IR_COMMUTES) \
    X(SUB, sub, 2, IR_ARITH_OP) \
    X(MUL, mul, 2, IR_ARITH_OP | IR_COMMUTES) \
    /* Signed or floating. An integer divisor of 0 gives 0, and the least integer over -1 wraps, remainder 0. */ \
    X(DIV, div, 2, IR_ARITH_OP) \
    X(UDIV, udiv, 2, IR_ARITH_OP) \
    X(REM, rem, 2, IR_ARITH_OP) \
    X(UREM, urem, 2, IR_ARITH_OP) \
    X(MULHI, mulhi, 2, IR_ARITH_OP | IR_COMMUTES) \
    X(UMULHI, umulhi, 2, IR_ARITH_OP | IR_COMMUTES) \
    X(NEG, neg, 1, IR_ARITH_OP) \
    X(ABS, abs, 1, IR_ARITH_OP) \
    /* Signed or floating. They ignore a NaN, and take -0 as less than 0. */ \
    X(MIN, min, 2, IR_ARITH_OP | IR_COMMUTES) \
    X(MAX, max, 2, IR_ARITH_OP | IR_COMMUTES) \
    X(UMIN, umin, 2, IR_ARITH_OP | IR_COMMUTES) \
    X(UMAX, umax, 2, IR_ARITH_OP | IR_COMMUTES) \
    /* On integers and IR_BOOL. */ \
    X(AND, and, 2, IR_ARITH_OP | IR_COMMUTES) \
    X(OR, or, 2, IR_ARITH_OP | IR_COMMUTES) \
    X(XOR, xor, 2, IR_ARITH_OP | IR_COMMUTES) \
    X(NOT, not, 1, IR_ARITH_OP) \
    /* The count is taken modulo the width. In vector code it may be a scalar. */ \
    X(SHL, shl, 2, IR_ARITH_OP) \
    X(SHR, shr, 2, IR_ARITH_OP) \
    X(SAR, sar, 2, IR_ARITH_OP) \
    X(POPCOUNT, popcount, 1, IR_ARITH_OP) \
    X(CLZ, clz, 1, IR_ARITH_OP) \
    X(CTZ, ctz, 1, IR_ARITH_OP) \
    X(BSWAP, bswap, 1, IR_ARITH_OP) \
    X(FMA, fma, 3, IR_ARITH_OP | IR_COMMUTES) \
    /* `imm` may be IR_SQRT_QUICK. */ \
    X(SQRT, sqrt, 1, IR_ARITH_OP) \
    X(FLOOR, floor, 1, IR_ARITH_OP) \
    X(CEIL, ceil, 1, IR_ARITH_OP) \
    X(FTRUNC, ftrunc, 1, IR_ARITH_OP) \
    X(RINT, rint, 1, IR_ARITH_OP) \
    /* They give IR_BOOL. LT and LE are signed or floating; of a NaN only NE holds. EQ and NE also take IR_OBJ. */ \
    X(EQ, eq, 2, IR_ARITH_OP | IR_COMPARES | IR_COMMUTES) \
    X(NE, ne, 2, IR_ARITH_OP | IR_COMPARES | IR_COMMUTES) \
    X(LT, lt, 2, IR_ARITH_OP | IR_COMPARES) \
    X(LE, le, 2, IR_ARITH_OP | IR_COMPARES) \
    X(ULT, ult, 2, IR_ARITH_OP | IR_COMPARES) \
    X(ULE, ule, 2, IR_ARITH_OP | IR_COMPARES) \
    /* (IR_BOOL, if true, if false), of any type. */ \
    X(SELECT, select, 3, IR_ARITH_OP) \
    /* Conversions. SEXT and ZEXT go from IR_I32 to IR_I64, TRUNC back. FTOI and FTOU saturate; NaN gives 0. */ \
    X(SEXT, sext, 1, IR_ARITH_OP) \
    X(ZEXT, zext, 1, IR_ARITH_OP) \
    X(TRUNC, trunc, 1, IR_ARITH_OP) \
    X(ITOF, itof, 1, IR_ARITH_OP) \
    X(UTOF, utof, 1, IR_ARITH_OP) \
    X(FTOI, ftoi, 1, IR_ARITH_OP) \
    X(FTOU, ftou, 1, IR_ARITH_OP) \
    X(FCONV, fconv, 1, IR_ARITH_OP) \
    X(BITCAST, bitcast, 1, IR_ARITH_OP) \
    /* `imm` is an ir_math. Never folded, since each backend has an implementation of its own. */ \
    X(MATH, math, IR_ANY_COUNT, IR_ARITH_OP) \
\
    /* (IR_OBJ): its tw_object.shadow. */ \
    X(SHADOW, shadow, 1, IR_PURE) \
    /* (IR_OBJ), IR_I64: what a kernel takes for its address; see tw_abi_view.address and tw_ir_object_address. */ \
    X(ADDRESS, address, 1, IR_PURE) \
    /* (IR_OBJ, index, ...) with `access`, which says where and what. It is in bounds and aligned, by earlier checks. \
     */ \
    X(LOAD, load, 2, IR_READS) \
    X(STORE, store, 3, IR_WRITES | IR_EFFECT) \
    /* (IR_OBJ, index, value), with the expected value last for IR_COMBINE_CAS. `imm` is an ir_combine. Gives the */ \
    /* old value. IR_COMBINE_LOAD ignores its value. A float is compared by its bits. */ \
    X(ATOMIC, atomic, IR_ANY_COUNT, IR_READS | IR_WRITES | IR_EFFECT) \
    X(FENCE, fence, 0, IR_EFFECT) \
\
    /* `imm` is a variable: one value for each item. It is never read before it is set. */ \
    X(GET, get, 0, 0) \
    X(SET, set, 1, IR_EFFECT) \
    /* BLOCK runs `body` once and LOOP runs it over and over, until a BREAK whose `target` it is. A LOOP's `imm` is */ \
    /* the count of its unroll pragma: 0 for none, UINT32_MAX for all. IF takes an IR_BOOL, and is no target. */ \
    X(BLOCK, block, 0, IR_NESTS | IR_EFFECT) \
    X(LOOP, loop, 0, IR_NESTS | IR_EFFECT) \
    X(IF, if, 1, IR_NESTS | IR_EFFECT) \
    X(BREAK, break, 0, IR_ENDS | IR_EFFECT) \
    X(RETURN, return, 0, IR_ENDS | IR_EFFECT) \
    /* (IR_BOOL, index, length, IR_OBJ): unless the first holds, the item faults at site `imm` and stops. The others \
     */ \
    /* are IR_I64, and serve only the report. */ \
    X(CHECK, check, 4, IR_EFFECT) \
    /* IR_I64 values for site `imm`. Once items are mapped, the item's number comes before them. */ \
    X(PRINT, print, IR_ANY_COUNT, IR_EFFECT) \
    /* For a debugger, at level 0: the user's variable `name` now holds the operand, signed if `imm` is 1. */ \
    X(SHOW, show, 1, IR_EFFECT) \
\
    /* They involve the items that reach them in lockstep. Operands are IR_I32, IR_I64, IR_F32 or IR_F64. */ \
    X(BARRIER, barrier, 0, IR_EFFECT | IR_GROUP_WIDE) \
    X(WARP_BARRIER, warp_barrier, 0, IR_EFFECT | IR_WARP_WIDE) \
    /* `imm` is an ir_combine, and an item that takes no part counts as its identity (-0 for a float sum). A warp */ \
    /* combines lane l with lane l ^ 16, then 8, 4, 2 and 1. A group combines its warps' results in the same way. */ \
    X(WARP_REDUCE, warp_reduce, 1, IR_EFFECT | IR_WARP_WIDE) \
    X(GROUP_REDUCE, group_reduce, 1, IR_EFFECT | IR_GROUP_WIDE) \
    /* Inclusive sums. Lane l adds lane l - 1, then l - 2, 4, 8 and 16, where there is one. A group scans the values \
     */ \
    /* of its warps' last lanes in the same way, and an item adds that of the warp before its own. */ \
    X(WARP_SCAN, warp_scan, 1, IR_EFFECT | IR_WARP_WIDE) \
    X(GROUP_SCAN, group_scan, 1, IR_EFFECT | IR_GROUP_WIDE) \
    /* (IR_BOOL), IR_I32. */ \
    X(WARP_BALLOT, warp_ballot, 1, IR_EFFECT | IR_WARP_WIDE) \
    /* (value, IR_I32 n); `imm` is an ir_shuffle. A source outside the warp, or that takes no part, gives `value`. */ \
    X(WARP_SHUFFLE, warp_shuffle, 2, IR_EFFECT | IR_WARP_WIDE) \
    /* (value, IR_I32 local index), likewise. */ \
    X(GROUP_BROADCAST, group_broadcast, 2, IR_EFFECT | IR_GROUP_WIDE) \
\
    /* ---- The rest appear only while lowering for a target. ---- */ \
    /* IR_I64: the unit along dimension `imm`, tw_abi_header.origin included; and tw_abi_cpu_entry's x_end. */ \
    X(UNIT_ID, unit_id, 0, IR_LEAF_OP) \
    X(UNIT_END, unit_end, 0, IR_LEAF_OP) \
    /* IR_I32: the hardware thread in its block. */ \
    X(THREAD_ID, thread_id, 0, IR_LEAF_OP) \
    /* (index, length, IR_OBJ): records a fault at site `imm`, and goes on. Once items are mapped, the item's number \
     */ \
    /* comes first. */ \
    X(REPORT, report, IR_ANY_COUNT, IR_EFFECT) \
    /* Like BLOCK, but several items run `body` together; see passes/widen.h. GANG_ID is IR_I32: an item's place in */ \
    /* the gang along axis `imm`, 0 or 1. */ \
    X(GANG, gang, 0, IR_NESTS | IR_EFFECT) \
    X(GANG_ID, gang_id, 0, 0) \
    /* (IR_BOOL): its operand, which is seldom true. */ \
    X(RARELY, rarely, 1, IR_PURE) \
    /* (IR_BOOL): true if its operand is, and at will, so that a gang or a warp can agree; see passes/interior/. */ \
    X(AT_EDGE, at_edge, 1, 0) \
    /* IR_BOOL, the same in all items. A gang that has one is faster, but right only if it leaves at once when this */ \
    /* is false; other code must then run its items. */ \
    X(GANG_IS_REGULAR, gang_is_regular, 0, 0) \
    /* Up to here, such a gang may still leave in that way. */ \
    X(GANG_COMMITS, gang_commits, 0, IR_EFFECT) \
\
    /* ---- Vectors of ir_function.lanes lanes. A mask is a vector of IR_BOOL. ---- */ \
    /* A THREADS target has only VLOAD, VSTORE, EXTRACT and PACK, of four IR_I32, aligned and without a mask. */ \
    X(SPLAT, splat, 1, IR_PURE) \
    /* Of IR_I32 vectors: the operation `imm` on each 16-bit half of their lanes. A shift takes a constant scalar */ \
    /* below 16, and a comparison gives all ones or all zeros. FMA sums the two signed products of a lane. */ \
    X(HALVES, halves, 2, IR_PURE) \
    /* Likewise on each byte, for sums, differences, and what compares without a sign. */ \
    X(QUARTERS, quarters, 2, IR_PURE) \
    /* A scalar for each lane. Not for masks. */ \
    X(PACK, pack, IR_ANY_COUNT, IR_PURE) \
    /* (mask), IR_I32: bit l is lane l. */ \
    X(MASK_BITS, mask_bits, 1, IR_PURE) \
    /* (vector, IR_I32 lane) and (vector, IR_I32 lane, scalar). Not for masks. */ \
    X(EXTRACT, extract, 2, IR_PURE) \
    X(INSERT, insert, 3, IR_PURE) \
    /* (a, b): lane l is lane pattern[l] of a's lanes followed by b's. Not for masks. */ \
    X(PERMUTE, permute, 2, IR_PURE) \
    /* Like LOAD and STORE, with a mask last unless all lanes take part. The others store nothing, and load any */ \
    /* value. VLOAD and VSTORE take the scalar index of lane 0, and the lanes' cells lie one after another. GATHER */ \
    /* and SCATTER take a vector of indices. */ \
    X(VLOAD, vload, IR_ANY_COUNT, IR_READS) \
    X(VSTORE, vstore, IR_ANY_COUNT, IR_WRITES | IR_EFFECT) \
    X(GATHER, gather, IR_ANY_COUNT, IR_READS) \
    X(SCATTER, scatter, IR_ANY_COUNT, IR_WRITES | IR_EFFECT) \
    /* (IR_OBJ, index, IR_I32 vector): a GATHER from the sums of the two, whose cells all lie within ir_lookup_span */ \
    /* bytes from the start of that at the index. That one can be read too, and the scale is whole cells. */ \
    X(LOOKUP, lookup, 3, IR_READS)

// X(NAME, name in math.h, operands), each for IR_F32 and IR_F64. The rest of math.h is written in C on top of these and
// the exact operations. The second operand of LDEXP is IR_I32.
#define IR_MATHS(X) \
    X(EXP, exp, 1) \
    X(EXP2, exp2, 1) \
    X(EXP10, exp10, 1) \
    X(EXPM1, expm1, 1) \
    X(LOG, log, 1) \
    X(LOG2, log2, 1) \
    X(LOG10, log10, 1) \
    X(LOG1P, log1p, 1) \
    X(POW, pow, 2) \
    X(CBRT, cbrt, 1) \
    X(HYPOT, hypot, 2) \
    X(RSQRT, rsqrt, 1) \
    X(SIN, sin, 1) \
    X(COS, cos, 1) \
    X(TAN, tan, 1) \
    X(ASIN, asin, 1) \
    X(ACOS, acos, 1) \
    X(ATAN, atan, 1) \
    X(ATAN2, atan2, 2) \
    X(SINH, sinh, 1) \
    X(COSH, cosh, 1) \
    X(TANH, tanh, 1) \
    X(ASINH, asinh, 1) \
    X(ACOSH, acosh, 1) \
    X(ATANH, atanh, 1) \
    X(ERF, erf, 1) \
    X(ERFC, erfc, 1) \
    X(TGAMMA, tgamma, 1) \
    X(LGAMMA, lgamma, 1) \
    X(FMOD, fmod, 2) \
    X(REMAINDER, remainder, 2) \
    X(LDEXP, ldexp, 2)
