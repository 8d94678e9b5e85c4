// The part of tiles.h that scans in one launch, on a device where a group may wait for those that started before it.
//
// Each team posts its tile's total, and the team with the last tile of a node posts the node's. A team then waits for
// the elders of each node that its tile lies in. So it joins just what tw_scan_totals would, in the same order.
#pragma once

enum { TW_WORDS = TW_POST_WORDS(sizeof(tw_partial)) };

// A posted word has its data in the low half, and this above it, so no fence is needed.
#define TW_POSTED ((uint64_t)1 << 32)

typedef union {
    uint32_t words[TW_WORDS];
    tw_partial partial;
} tw_post;

TW_SHARED tw_partial tw_elders[TW_SCAN_LEVELS][TW_LANES], tw_level_totals[TW_SCAN_LEVELS];

// A node of the tree over the tiles. Level 0 has the tiles themselves.
typedef struct {
    uint32_t post;   // its place among the posts
    uint32_t elders; // the siblings before it
    bool is_last;    // of its parent's children
} tw_node;

static tw_node tw_ancestor(int level)
{
    uint32_t tile = (uint32_t)tw_group_id(0), tiles = (uint32_t)tw_group_count(0);
    uint32_t number = level == 0 ? tile : level == 1 ? tile / TW_RUN : level == 2 ? tile / TW_ROW : tile / TW_TILE;
    uint32_t elders = level == 0 ? number % TW_RUN : number % (level == 2 ? TW_TEAM_ROWS : TW_LANES);
    uint32_t siblings = level == 0 ? TW_RUN : level == 2 ? TW_TEAM_ROWS : TW_LANES;
    return (tw_node){TW_POSTS_BELOW((uint32_t)level, tiles, TW_RUN) + number, elders, elders == siblings - 1};
}

static uint64_t *tw_post_word(uint64_t *posts, uint32_t post, int word)
{
    return &posts[tw_within(post * TW_WORDS + (uint32_t)word, tw_len(posts))];
}

static void tw_post_total(uint64_t *posts, int level, tw_stretch total)
{
    tw_post post = {{0}};
    post.partial = total.value;
#pragma unroll
    for (int word = 0; word < TW_WORDS; word++)
        tw_atomic_store(tw_post_word(posts, tw_ancestor(level).post, word), TW_POSTED | post.words[word]);
}

static tw_partial tw_await_total(uint64_t *posts, uint32_t place)
{
    tw_post post;
    for (uint64_t all = 0; !(all & TW_POSTED);) {
        all = TW_POSTED;
#pragma unroll
        for (int word = 0; word < TW_WORDS; word++) {
            uint64_t seen = tw_atomic_load(tw_post_word(posts, place, word));
            post.words[word] = (uint32_t)seen;
            all &= seen;
        }
    }
    return post.partial;
}

static tw_stretch tw_elders_at(int level)
{
    return (tw_stretch){tw_level_totals[level], tw_ancestor(level).elders > 0};
}

// What lies before this team's tile. A warp waits for each level.
static tw_stretch tw_look_back(const tw_job *job, uint64_t *posts, tw_stretch total)
{
    int item = (int)tw_local_id(0), lane = item % TW_LANES, level = item / TW_LANES % TW_SCAN_LEVELS;
    if (item == 0)
        tw_post_total(posts, 0, total);
    if (item < TW_SCAN_LEVELS * TW_LANES) {
        tw_node node = tw_ancestor(level);
        if ((uint32_t)lane < node.elders)
            tw_elders[level][lane] = tw_await_total(posts, node.post - node.elders + (uint32_t)lane);
        tw_warp_barrier();
        if (lane == 0) {
            tw_stretch elders = tw_fold(job, tw_elders[level], (int)node.elders, TW_LANES - 1);
            tw_level_totals[level] = elders.value;
            // This cannot wait for the barrier, or each run of tiles would wait for the one before.
            if (level == 0 && node.is_last)
                tw_post_total(posts, 1, total = tw_then(elders, total));
        }
    }
    tw_barrier();
    if (item == 0 && tw_ancestor(0).is_last)
        for (level = 1; level < TW_SCAN_LEVELS - 1 && tw_ancestor(level).is_last; level++)
            tw_post_total(posts, level + 1, total = tw_then(tw_elders_at(level), total));
    tw_stretch outside = tw_elders_at(TW_SCAN_LEVELS - 1);
#pragma unroll
    for (level = TW_SCAN_LEVELS - 2; level >= 0; level--)
        outside = tw_then(outside, tw_elders_at(level));
    return outside;
}

// `posts` is all zero, unless there is one tile. No item may fault before it has looked back.
TW_KERNEL TW_GROUP(TW_ITEMS) void tw_scan_chained(uint64_t *posts, TW_OPERANDS)
{
    if (tw_len(posts) < 1)
        return;
    tw_partial *totals = 0;
    tw_job job = TW_JOB;
    tw_tile tile = tw_own_tile(&job);
    tw_survey survey = tw_team_survey(&tile);
    tw_stretch outside = tw_look_back(&job, posts, survey.total);
    tw_team_finish(&tile, &survey, outside);
    tw_conclude_if_last(&tile, outside, survey.total);
}
