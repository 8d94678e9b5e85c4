// Views as DLPack tensors, and the reverse.
#include "buffer.h"
#include "element.h"

#include <dlpack/dlpack.h>
#include <inttypes.h>
#include <stdlib.h>
#include <twill/interop.h>

enum { BOOL_CODE = 6 }; // kDLBool, which headers before DLPack 0.8 lack

static const uint8_t type_codes[] = {[TW_ELEMENT_BOOL] = BOOL_CODE,
                                     [TW_ELEMENT_INT] = kDLInt,
                                     [TW_ELEMENT_UINT] = kDLUInt,
                                     [TW_ELEMENT_FLOAT] = kDLFloat};

static DLDeviceType device_type(const tw_accel *accel)
{
    return accel->traits.host_memory ? kDLCPU : (DLDeviceType)accel->backend->dlpack_device_type;
}

// ---- Out ----

typedef struct {
    DLManagedTensor tensor;
    tw_storage *storage;
    int64_t shape[TW_MAX_RANK], strides[TW_MAX_RANK];
} exported;

static void delete_exported(DLManagedTensor *tensor)
{
    exported *self = tensor->manager_ctx;
    if (self->storage->resource.process == tw_process_number)
        tw_drop(&self->storage->resource);
    free(self);
}

// Takes over the region's reference, unless it fails.
static tw_status export_region(const tw_region *region, DLManagedTensor **tensor)
{
    const tw_view *view = &region->view;
    tw_accel *accel = region->storage->accel;
    if (view->element.kind == TW_ELEMENT_STRUCT)
        return tw_fail(TW_ERR_ARGUMENT, "tw_view_to_dlpack: DLPack has no structs; use tw_view_cast first");
    tw_native_view native;
    TW_TRY(tw_view_native(*view, &native));
    TW_TRY(tw_accel_settle(accel));
    exported *self = malloc(sizeof *self);
    if (!self)
        return tw_fail_no_memory();
    DLTensor fields = {.data = native.memory,
                       .device = {device_type(accel), accel->index},
                       .ndim = (int)view->rank,
                       .dtype = {type_codes[view->element.kind], (uint8_t)(8 * view->element.size), 1},
                       .shape = self->shape,
                       .strides = self->strides,
                       .byte_offset = native.offset};
    *self = (exported){.tensor = {fields, self, delete_exported}, .storage = region->storage};
    for (int64_t d = 0; d < view->rank; d++) {
        self->shape[d] = view->shape[d];
        self->strides[d] = view->strides[d] / (int64_t)view->element.size;
    }
    *tensor = &self->tensor;
    return TW_OK;
}

DLManagedTensor *(tw_view_to_dlpack)(tw_view view)
{
    tw_region region;
    DLManagedTensor *tensor = NULL;
    if (tw_region_open(&view, __func__, "the view", &region) == TW_OK && export_region(&region, &tensor) != TW_OK)
        tw_region_close(&region);
    return tensor;
}

// ---- In ----

static const char call[] = "tw_view_from_dlpack";

static tw_status find_element(DLDataType type, tw_element *element)
{
    for (tw_element_kind kind = TW_ELEMENT_BOOL; kind <= TW_ELEMENT_FLOAT; kind++) {
        unsigned widths = kind == TW_ELEMENT_BOOL ? 8 : kind == TW_ELEMENT_FLOAT ? 32 | 64 : 8 | 16 | 32 | 64;
        if (type_codes[kind] == type.code && type.lanes == 1 && __builtin_popcount(type.bits) == 1 &&
            type.bits & widths) {
            *element = (tw_element){kind, type.bits / 8u, type.bits / 8u};
            return TW_OK;
        }
    }
    return tw_fail(
        TW_ERR_UNSUPPORTED,
        "%s: C has no type for elements of DLPack code %u, %u bits and %u lanes; view them as integers first", call,
        type.code, type.bits, type.lanes);
}

// The tensor's view, at an offset of 0.
static tw_status find_layout(const DLTensor *tensor, tw_view *view)
{
    tw_element element = {0};
    TW_TRY(find_element(tensor->dtype, &element));
    *view = (tw_view){.element = element};
    if (tensor->ndim != 0)
        TW_TRY(tw_view_dense(element, tensor->ndim, tensor->shape, call, view));
    for (int d = 0; d < tensor->ndim && tensor->strides && tw_view_elements(view) > 0; d++) {
        // So bounded, the reaches of all dimensions can be added.
        const int64_t far = INT64_MAX / 2 / TW_MAX_RANK;
        int64_t reach = 0;
        if (view->shape[d] > 1 &&
            (__builtin_mul_overflow(tensor->strides[d], (int64_t)element.size, &view->strides[d]) ||
             __builtin_mul_overflow(view->strides[d], view->shape[d] - 1, &reach) || reach > far || reach < -far))
            return tw_fail(TW_ERR_ARGUMENT, "%s: the stride %" PRId64 " of dimension %d overflows", call,
                           tensor->strides[d], d);
    }
    return TW_OK;
}

static void call_deleter(void *lender)
{
    DLManagedTensor *tensor = lender;
    if (tensor->deleter)
        tensor->deleter(tensor);
}

// The buffer spans the tensor: from its lowest element where memory has addresses, else from the start of its handle.
static tw_status import(tw_accel *accel, DLManagedTensor *managed, tw_view *view)
{
    const DLTensor *tensor = &managed->dl_tensor;
    if (tensor->device.device_type != device_type(accel))
        return tw_fail(TW_ERR_ARGUMENT, "%s: the tensor is on a device of DLPack type %d, but %s is of type %d", call,
                       (int)tensor->device.device_type, accel->info.selector, (int)device_type(accel));
    TW_TRY(find_layout(tensor, view));
    char *memory = tensor->data;
    int64_t begin = 0, end = 0, size = (int64_t)view->element.size;
    if (tw_view_elements(view) > 0) {
        tw_view_span(view, &begin, &end);
        bool has_addresses = device_type(accel) != kDLOpenCL;
        if (!memory || tensor->byte_offset > INT64_MAX / 2)
            return tw_fail(TW_ERR_ARGUMENT, "%s: the tensor's data is NULL, or its offset overflows", call);
        view->offset = has_addresses ? -begin : (int64_t)tensor->byte_offset;
        if (has_addresses)
            memory += (int64_t)tensor->byte_offset + begin;
        if (view->offset + begin < 0 || view->offset % size != 0)
            return tw_fail(TW_ERR_ARGUMENT, "%s: the tensor starts before its memory, or between elements", call);
    }
    view->buffer = tw_buffer_wrap_shaped(accel, memory, view->element, 1, &(int64_t){(view->offset + end) / size});
    if (!view->buffer)
        return tw_failed();
    tw_storage *storage = tw_slot_find(view->buffer);
    storage->give_back = call_deleter;
    storage->lender = managed;
    return TW_OK;
}

tw_view tw_view_from_dlpack(tw_accel *accel, DLManagedTensor *tensor)
{
    tw_view view = {0};
    if (!tw_usable(accel, call, "accelerator"))
        return view;
    if (!tensor)
        tw_fail_quoting("%s: the tensor is NULL", call);
    return tensor && import(accel, tensor, &view) == TW_OK ? view : (tw_view){0};
}
