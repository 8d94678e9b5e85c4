// A graph: a list of steps with references on what they use. Once its recording has ended, it is thread-safe.
#pragma once

#include "work.h"

enum { TW_MAX_REPLAYS = 8 };

// The backend's own form of a graph. It has a stream's status block built in, so each stream needs its own.
typedef struct {
    uint64_t block_name;
    tw_replay *replay;
} tw_graph_replay;

struct tw_graph {
    tw_resource resource;
    tw_accel *accel;
    TW_LIST(tw_work) steps;
    TW_LIST(tw_origin) origins; // of the launches that report, in order
    TW_LIST(tw_resource *) holds;
    bool prints;
    bool has_scratch; // which its launches share, so they must take turns

    pthread_mutex_t turn_lock; // taken before replays_lock
    tw_event *latest_turn;

    pthread_mutex_t replays_lock;
    tw_graph_replay replays[TW_MAX_REPLAYS];
    size_t replay_count;
};

// Copies a piece of work, and the arguments of a launch.
tw_status tw_graph_append(tw_graph *graph, const tw_work *work);

// See tw_holds_reserve and tw_hold_taking.
tw_status tw_graph_reserve_holds(tw_graph *graph, size_t count);
void tw_graph_hold(tw_graph *graph, tw_resource *resource);
