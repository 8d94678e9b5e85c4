// Each item has arrays of its own, which it indexes with values that differ from its neighbours'.
// run: --grid 67,3 keys=random:3x67x9 out=zeros:3x67 --print keys --print out
// digest: f41e2d04a0b8f7e1
#include <twill/kernel.h>

struct entry {
    uint8_t key;
    double weight;
};

static void insertion_sort(struct entry *entries, int count)
{
    for (int i = 1; i < count; i++) {
        struct entry moving = entries[i];
        int j = i;
        for (; j > 0 && entries[j - 1].key > moving.key; j--)
            entries[j] = entries[j - 1];
        entries[j] = moving;
    }
}

TW_KERNEL void sort_own(uint8_t keys[3][67][9], double out[3][67])
{
    int x = tw_global_id(0), y = tw_global_id(1);
    struct entry entries[9];
    int16_t counts[2][4] = {{0}};
    for (int j = 0; j < 9; j++) {
        entries[j] = (struct entry){keys[y][x][j], j / 8.0};
        counts[keys[y][x][j] >> 7][keys[y][x][j] & 3]++;
    }
    insertion_sort(entries, 1 + x % 9);
    for (int j = 0; j < 9; j++)
        keys[y][x][j] = entries[j].key;
    out[y][x] = entries[x % 5].weight + counts[y & 1][x & 3];
}
