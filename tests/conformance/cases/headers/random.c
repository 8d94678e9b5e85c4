// Philox4x32-10 gives the test vectors that its authors publish with Random123.
// run: vectors --grid 3 key=[0,0xffffffffffffffff,0x299f31d0a4093822]
// and: counter=[[0,0,0,0],[0xffffffff,0xffffffff,0xffffffff,0xffffffff],[0x243f6a88,0x85a308d3,0x13198a2e,0x03707344]]
// output: 6627e8d5 e169c58d bc57ac4c 9b00dbd8
// output: 408f276d 41c83b0e a20bc7c6 6d5451fd
// output: d16cfe09 94fdcceb 5001e420 24126ea1
//
// Each item draws its own stream, word by word, across blocks.
// run: draws --grid 2 seed=21474836487 bits=zeros:2x2 reals=zeros:2x4 --print bits
// expect: 3146388447 2113559080 2331940357 2029942606
// run: draws --grid 2 seed=21474836487 bits=zeros:2x2 reals=zeros:2x4 --print reals
// near: 0.684213 0.708699 -1.074087 0.222117 0.696898 0.808096 0.510561 0.484923
#include <twill/kernel.h>
#include <twill/kernel_random.h>

TW_KERNEL void vectors(const uint64_t *key, const uint32_t counter[][4])
{
    const uint32_t *own = counter[tw_global_id(0)];
    tw_philox_block block = tw_philox((tw_philox_block){{own[0], own[1], own[2], own[3]}}, key[tw_global_id(0)]);
    printf("%08x %08x %08x %08x\n", block.words[0], block.words[1], block.words[2], block.words[3]);
}

TW_KERNEL void draws(uint64_t seed, uint32_t bits[][2], double reals[][4])
{
    int64_t i = tw_global_id(0);
    tw_random random = tw_random_start(seed, (uint64_t)i);
    bits[i][0] = tw_random_bits(&random);
    reals[i][0] = tw_random_uniform(&random);
    reals[i][1] = tw_random_uniform_double(&random);
    reals[i][2] = tw_random_normal(&random);
    reals[i][3] = tw_random_normal_double(&random);
    bits[i][1] = tw_random_bits(&random);
}
