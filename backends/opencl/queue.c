// OpenCL queues, and the markers that order and time them.
#include "private.h"

#include <signal.h>
#include <sys/wait.h>

tw_status tw_opencl_queue_new(tw_device *device, tw_queue **queue)
{
    opencl_device *self = (opencl_device *)device;
    cl_int error = CL_SUCCESS;
    *queue = (tw_queue *)tw_cl.clCreateCommandQueue(self->context, self->id, CL_QUEUE_PROFILING_ENABLE, &error);
    return tw_opencl_check(error, "make a queue");
}

tw_status tw_opencl_queue_wrap(tw_device *device, void *native, tw_queue **queue)
{
    const opencl_device *self = (opencl_device *)device;
    cl_context context = NULL;
    cl_device_id id = NULL;
    cl_command_queue_properties properties = 0;
    if (!native || !tw_opencl_same_driver(native, self->context) ||
        tw_cl.clGetCommandQueueInfo(native, CL_QUEUE_CONTEXT, sizeof context, &context, NULL) ||
        tw_cl.clGetCommandQueueInfo(native, CL_QUEUE_DEVICE, sizeof id, &id, NULL) ||
        tw_cl.clGetCommandQueueInfo(native, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL) ||
        context != self->context || id != self->id)
        return tw_fail(TW_ERR_ARGUMENT,
                       "the stream to wrap must be a cl_command_queue of the accelerator's context and device");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return tw_fail(TW_ERR_ARGUMENT, "the cl_command_queue to wrap runs its work out of order");
    *queue = native;
    return tw_opencl_check(tw_cl.clRetainCommandQueue(native), "keep a queue");
}

void *tw_opencl_queue_native(tw_queue *queue)
{
    return queue;
}

void tw_opencl_queue_free(tw_queue *queue)
{
    tw_cl.clReleaseCommandQueue((cl_command_queue)queue);
}

// Where PoCL 7 fails to link a kernel, as on a full disk, it skips it and tells only its event. It links at the first
// launch on a narrow grid and at the first on a wide one, so those are waited for.
static cl_int enqueue_and_confirm(tw_queue *queue, opencl_module *module, const size_t global[3], const size_t local[3],
                                  bool *has_run)
{
    cl_event event = NULL;
    cl_int state = CL_COMPLETE;
    cl_int error =
        tw_cl.clEnqueueNDRangeKernel((cl_command_queue)queue, module->kernel, 3, NULL, global, local, 0, NULL, &event);
    if (error)
        return error;
    error = tw_cl.clWaitForEvents(1, &event);
    tw_cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    tw_cl.clReleaseEvent(event);
    error = state < 0 ? CL_LINK_PROGRAM_FAILURE : error;
    *has_run = !error;
    return error;
}

// Other drivers may hold a kernel back until it is flushed. NVIDIA's does not, and a flush only slows its launches.
static cl_int enqueue(tw_queue *queue, opencl_module *module, const size_t global[3], const size_t local[3])
{
    enum { WIDE = 65535 };
    bool *has_run = &module->has_run[global[0] >= WIDE || global[1] >= WIDE || global[2] >= WIDE];
    if (module->device->skips_silently && !*has_run)
        return enqueue_and_confirm(queue, module, global, local, has_run);
    cl_int error =
        tw_cl.clEnqueueNDRangeKernel((cl_command_queue)queue, module->kernel, 3, NULL, global, local, 0, NULL, NULL);
    return error || module->device->is_nvidia ? error : tw_cl.clFlush((cl_command_queue)queue);
}

// At any launch PoCL may run a linker and wait for it. Where the host ignores SIGCHLD that wait fails, and PoCL aborts
// or skips the kernel. So there the signal has its default action until the kernel has run.
cl_int tw_opencl_enqueue(tw_queue *queue, opencl_module *module, const size_t global[3], const size_t local[3])
{
    static pthread_mutex_t action_lock = PTHREAD_MUTEX_INITIALIZER;
    if (!module->device->is_pocl)
        return enqueue(queue, module, global, local);
    struct sigaction hosts;
    pthread_mutex_lock(&action_lock);
    sigaction(SIGCHLD, NULL, &hosts);
    bool ignored = hosts.sa_handler == SIG_IGN || (hosts.sa_flags & SA_NOCLDWAIT);
    if (ignored)
        sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    cl_int error = enqueue(queue, module, global, local);
    if (ignored) {
        error = error ? error : tw_cl.clFinish((cl_command_queue)queue);
        sigaction(SIGCHLD, &hosts, NULL);
        while (waitpid(-1, NULL, WNOHANG) > 0) // the host's children that ended meanwhile, as the system would have
            continue;
    }
    pthread_mutex_unlock(&action_lock);
    return error;
}

tw_status tw_opencl_queue_sync(tw_queue *queue)
{
    return tw_opencl_check(tw_cl.clFinish((cl_command_queue)queue), "finish a stream's work");
}

tw_status tw_opencl_queue_wait(tw_queue *queue, tw_marker *marker)
{
    cl_event event = (cl_event)marker;
    return tw_opencl_check(tw_cl.clEnqueueBarrierWithWaitList((cl_command_queue)queue, 1, &event, NULL),
                           "make a stream wait for an event");
}

tw_status tw_opencl_marker_record(tw_queue *queue, bool timed, tw_marker **marker)
{
    (void)timed;
    cl_event event = NULL;
    cl_int error = tw_cl.clEnqueueMarkerWithWaitList((cl_command_queue)queue, 0, NULL, &event);
    // A driver may hold work back until it is flushed, and then a poll or another queue would wait for ever.
    if (!error && (error = tw_cl.clFlush((cl_command_queue)queue)))
        tw_cl.clReleaseEvent(event);
    if (!error)
        *marker = (tw_marker *)event;
    return tw_opencl_check(error, "record an event");
}

tw_status tw_opencl_marker_done(tw_marker *marker, bool *done)
{
    cl_int state = CL_QUEUED;
    cl_int error =
        tw_cl.clGetEventInfo((cl_event)marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    *done = state <= CL_COMPLETE; // a negative state is the error that ended the work
    return tw_opencl_check(state < 0 ? state : error, "finish the work before an event");
}

tw_status tw_opencl_marker_sync(tw_marker *marker)
{
    cl_event event = (cl_event)marker;
    return tw_opencl_check(tw_cl.clWaitForEvents(1, &event), "finish the work before an event");
}

static cl_int ended_at(tw_marker *marker, cl_ulong *nanoseconds)
{
    return tw_cl.clGetEventProfilingInfo((cl_event)marker, CL_PROFILING_COMMAND_END, sizeof *nanoseconds, nanoseconds,
                                         NULL);
}

tw_status tw_opencl_marker_elapsed(tw_marker *start, tw_marker *end, double *milliseconds)
{
    cl_ulong from = 0, to = 0;
    cl_int error = ended_at(start, &from);
    if (!error)
        error = ended_at(end, &to);
    *milliseconds = (double)(int64_t)(to - from) / 1e6;
    return tw_opencl_check(error, "time two events");
}

void tw_opencl_marker_free(tw_marker *marker)
{
    tw_cl.clReleaseEvent((cl_event)marker);
}
