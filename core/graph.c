// Recording graphs and launching them.
#include "graph.h"

#include <stdlib.h>
#include <string.h>

// Makes room for `more` items in a TW_LIST on the heap.
#define RESERVE(list, more) reserve(&(list).items, &(list).capacity, (list).count + (more), sizeof *(list).items)

static tw_status reserve(void *items_pointer, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return TW_OK;
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = realloc(items, 2 * count * size);
    if (!items)
        return tw_fail_no_memory();
    memcpy(items_pointer, &items, sizeof items);
    *capacity = 2 * count;
    return TW_OK;
}

tw_status tw_graph_reserve_holds(tw_graph *graph, size_t count)
{
    return RESERVE(graph->holds, count);
}

void tw_graph_hold(tw_graph *graph, tw_resource *resource)
{
    graph->holds.items[graph->holds.count++] = resource;
}

// One allocation holds the argument block and then the views.
static tw_status keep_arguments(tw_graph *graph, tw_launch_work *launch)
{
    TW_TRY(RESERVE(graph->origins, 1));
    tw_dispatch *dispatch = &launch->dispatch;
    size_t views_size = launch->param_count * sizeof *dispatch->views;
    char *copy = malloc(launch->args_size + views_size);
    if (!copy)
        return tw_fail_no_memory();
    dispatch->args = memcpy(copy, dispatch->args, launch->args_size);
    dispatch->views = memcpy(copy + launch->args_size, dispatch->views, views_size);
    if (launch->reports) {
        launch->origin.id = tw_lasting_origin_id();
        graph->origins.items[graph->origins.count++] = launch->origin;
        graph->prints |= launch->origin.plan->prints;
    }
    return TW_OK;
}

tw_status tw_graph_append(tw_graph *graph, const tw_work *work)
{
    TW_TRY(RESERVE(graph->steps, 1));
    tw_work *copy = &graph->steps.items[graph->steps.count];
    *copy = *work;
    if (copy->kind == TW_WORK_LAUNCH)
        TW_TRY(keep_arguments(graph, &copy->launch));
    graph->steps.count++;
    return TW_OK;
}

static void destroy_graph(tw_resource *resource)
{
    tw_graph *graph = (tw_graph *)resource;
    tw_accel *accel = graph->accel;
    for (size_t i = 0; i < graph->replay_count; i++)
        accel->backend->replay_free(accel->device, graph->replays[i].replay);
    for (size_t i = 0; i < graph->steps.count; i++)
        if (graph->steps.items[i].kind == TW_WORK_LAUNCH)
            free(graph->steps.items[i].launch.dispatch.args);
    for (size_t i = 0; i < graph->holds.count; i++)
        tw_drop(graph->holds.items[i]);
    free(graph->steps.items);
    free(graph->origins.items);
    free(graph->holds.items);
    tw_release(graph->latest_turn);
    pthread_mutex_destroy(&graph->turn_lock);
    pthread_mutex_destroy(&graph->replays_lock);
    free(graph);
    tw_drop(&accel->resource);
}

tw_status tw_graph_begin(tw_stream *stream)
{
    TW_TRY(tw_stream_lock_live(stream, __func__));
    tw_graph *graph = tw_resource_new(sizeof *graph, destroy_graph);
    if (graph) {
        graph->accel = stream->accel;
        tw_retain(&graph->accel->resource);
        pthread_mutex_init(&graph->turn_lock, NULL);
        pthread_mutex_init(&graph->replays_lock, NULL);
        stream->recording = graph;
        tw_holds_start_afresh(&stream->holds);
    }
    tw_stream_unlock(stream);
    return graph ? TW_OK : tw_failed();
}

tw_graph *tw_graph_end(tw_stream *stream)
{
    if (tw_stream_lock(stream, __func__) != TW_OK)
        return NULL;
    tw_graph *graph = stream->recording;
    stream->recording = NULL;
    tw_holds_start_afresh(&stream->holds);
    tw_stream_unlock(stream);
    if (!graph)
        tw_fail(TW_ERR_ARGUMENT, "%s: the stream is not recording; call tw_graph_begin first", __func__);
    return graph;
}

// ---- Launching ----

static tw_status run_steps(tw_stream *stream, const tw_graph *graph)
{
    _Alignas(TW_BLOCK_ALIGNMENT) char block[TW_ABI_MAX_ARGS_SIZE]; // other streams may be running the graph too
    for (size_t i = 0; i < graph->steps.count; i++) {
        tw_work work = graph->steps.items[i];
        if (work.kind == TW_WORK_LAUNCH)
            work.launch.dispatch.args = memcpy(block, work.launch.dispatch.args, work.launch.args_size);
        TW_TRY(tw_work_run(stream, &work));
    }
    return TW_OK;
}

static tw_status build_replay(tw_stream *stream, const tw_graph *graph, tw_replay **replay)
{
    const tw_backend *backend = stream->backend;
    TW_TRY(backend->replay_begin(stream->queue));
    tw_status status = run_steps(stream, graph);
    if (status == TW_OK && graph->origins.count > 0)
        status = tw_reports_fence(stream); // every replay has the same tickets
    if (status == TW_OK)
        return backend->replay_end(stream->queue, replay);
    tw_failure cause;
    tw_failure_save(&cause);
    if (backend->replay_end(stream->queue, replay) == TW_OK)
        backend->replay_free(graph->accel->device, *replay);
    return tw_failure_restore(&cause);
}

static tw_status launch_replay(tw_stream *stream, tw_graph *graph)
{
    size_t i = 0;
    while (i < graph->replay_count && graph->replays[i].block_name != stream->reports.block_name)
        i++;
    if (i == TW_MAX_REPLAYS)
        return run_steps(stream, graph);
    if (i == graph->replay_count) {
        TW_TRY(build_replay(stream, graph, &graph->replays[i].replay));
        graph->replays[graph->replay_count++].block_name = stream->reports.block_name;
    }
    return stream->backend->replay_launch(stream->queue, graph->replays[i].replay);
}

static tw_status launch_graph(tw_stream *stream, tw_graph *graph)
{
    if (graph->accel != stream->accel)
        return tw_fail(TW_ERR_ARGUMENT, "tw_graph_launch: the graph belongs to another accelerator than the stream");
    if (graph->steps.count == 0)
        return TW_OK;
    TW_TRY(tw_holds_reserve(stream, 1));
    tw_hold(stream, &graph->resource);
    if (stream->recording) {
        stream->recording->has_scratch |= graph->has_scratch;
        for (size_t i = 0; i < graph->steps.count; i++)
            TW_TRY(tw_graph_append(stream->recording, &graph->steps.items[i]));
        return TW_OK;
    }
    TW_TRY(tw_reports_prepare(stream, graph->prints));
    if (graph->origins.count > 0)
        tw_reports_watch_replay(&stream->reports, &graph->resource, graph->origins.items, graph->origins.count);
    // Print records are told apart by their tickets, and the host does strided copies of its own memory.
    if (!stream->backend->replay_begin || graph->prints || stream->accel->traits.host_memory)
        return run_steps(stream, graph);
    pthread_mutex_lock(&graph->replays_lock);
    tw_status status = launch_replay(stream, graph);
    pthread_mutex_unlock(&graph->replays_lock);
    return status;
}

static tw_status launch_in_turn(tw_stream *stream, tw_graph *graph)
{
    if (!graph->has_scratch || stream->recording)
        return launch_graph(stream, graph);
    pthread_mutex_lock(&graph->turn_lock);
    tw_status status = graph->latest_turn ? tw_stream_wait_locked(stream, graph->latest_turn) : TW_OK;
    if (status == TW_OK)
        status = launch_graph(stream, graph);
    tw_event *turn = status == TW_OK ? tw_event_record_locked(stream) : NULL;
    if (turn) {
        tw_release(graph->latest_turn);
        graph->latest_turn = turn;
    }
    pthread_mutex_unlock(&graph->turn_lock);
    return status == TW_OK && !turn ? tw_failed() : status;
}

tw_status tw_graph_launch(tw_stream *stream, tw_graph *graph)
{
    TW_TRY(tw_stream_lock(stream, __func__));
    tw_status status = tw_usable(graph, __func__, "graph") ? launch_in_turn(stream, graph) : tw_failed();
    tw_stream_unlock(stream);
    return status;
}
