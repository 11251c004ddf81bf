/* Finds the tuning values in force for a device, from the built-in ones, its file and the
 * environment, and has the public calls that change them. */
#include "patterns/tuning/tuning.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/options.h"
#include "patterns/tuning/defaults.h"
#include "patterns/tuning/file.h"
#include "patterns/tuning/verdicts.h"
#include "program/launch/group_limit.h"
#include "runtime/queue.h"

#include <claret/check.h>
#include <claret/tuning.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>
#include <utlist.h>

enum { MOST_GROUPS_PER_UNIT = 256, LEAST_GPU_LOCAL_BYTES = 4 << 10, MOST_LOCAL_BYTES = 48 << 10 };

typedef enum shape_choice { AS_SUITS, CPU, GPU, GPU_LOOKBACK } shape_choice;
static shape_choice forced;
static clr_tuning overrides; /* 0 where CLARET_TUNE says nothing */
static char complaint[256];

/* Lasts as long as its device, which is until the process ends. */
typedef struct device_tuning {
    const claret_device *device;
    clr_tuning built_in, chosen;
    /* The chosen values, overridden and fitted to the device, and then those of its other shapes.
     */
    clr_tuning shapes[CLR_MOST_SHAPES];
    size_t shape_count;
    int verdicts[CLR_PATTERN_COUNT];
    bool stored, ignored;
    char path[PATH_MAX], problem[CLR_MESSAGE_SIZE];
    struct device_tuning *next;
} device_tuning;

static device_tuning *tunings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void read_environment(void)
{
    const char *shape = getenv("CLARET_KERNEL_SHAPE");
    if (shape && *shape) {
        forced = !strcmp(shape, "cpu")            ? CPU
                 : !strcmp(shape, "gpu")          ? GPU
                 : !strcmp(shape, "gpu-lookback") ? GPU_LOOKBACK
                                                  : AS_SUITS;
        if (!forced)
            snprintf(complaint, sizeof complaint,
                     "CLARET_KERNEL_SHAPE is \"%.80s\", not cpu, gpu or gpu-lookback", shape);
    }
    clr_settings_apply(&overrides, clr_tuning_settings, getenv("CLARET_TUNE"), "CLARET_TUNE",
                       complaint, sizeof complaint);
}

/* OpenCL's own fences do only where all units see one cache. More than two members for each unit
 * take longer to meet than they save. */
static int64_t count_meeting_groups(const clr_capabilities *can, bool has_fences)
{
    if (can->info.compute_units <= 1) return 1;
    return has_fences || can->runs_on_host ? 2 * (int64_t)can->info.compute_units : 0;
}

static clr_tuning built_in_for(const clr_capabilities *can, shape_choice shape)
{
    const claret_device_info *info = &can->info;
    /* The CPU shape's long runs would not be finished where loops are capped. */
    bool gpu = (shape ? shape != CPU : info->type != CLARET_DEVICE_CPU || can->caps_loops) &&
               info->max_group_size >= CLR_LEAST_GPU_GROUP &&
               info->local_memory >= LEAST_GPU_LOCAL_BYTES;
    clr_tuning tuning = {
        .gpu_shape = gpu,
        .inline_ptx = gpu && !shape && can->inline_ptx,
        /* A CPU in that shape is there to test, so it runs the instruction's portable twin. */
        .matrix_units =
            gpu && (shape ? shape == GPU_LOOKBACK && can->runs_on_host : can->matrix_units),
        .stale_local_ids = gpu && can->stale_local_ids,
        .looks_back = gpu && info->int64_atomics &&
                      (shape ? shape == GPU_LOOKBACK : can->groups_make_progress),
        .local_bytes = (int64_t)CLR_MIN(info->local_memory, MOST_LOCAL_BYTES),
    };
    if (tuning.looks_back) tuning.meeting_groups = count_meeting_groups(can, tuning.inline_ptx);
    clr_tuning_set_defaults(&tuning, clr_tuning_presets, info);
    /* Many groups keep each work-item's share of even the largest array within the cap. */
    if (can->caps_loops) tuning.groups_per_unit = MOST_GROUPS_PER_UNIT;
    return tuning;
}

static int limit_group(int group, size_t most)
{
    return (size_t)group <= most ? group : clr_halve_to_fit(1024, 1, (int64_t)most);
}

static void limit_groups(clr_tuning *tuning, size_t most)
{
#define LIMIT(name, gpu, cpu, largest, multiple) tuning->name = limit_group(tuning->name, most);
    CLR_TUNING_GROUPS(LIMIT)
}

static void fit_to_device(clr_tuning *tuning, const claret_device_info *info)
{
    limit_groups(tuning, tuning->gpu_shape ? info->max_group_size : 1);
    tuning->busy_groups = (int64_t)tuning->groups_per_unit * CLR_MAX(info->compute_units, 1);
}

/* After a kernel has refused its group; see program/launch/group_limit.h. */
static void fit_to_kernel(clr_tuning *tuning, const claret_device *device)
{
    limit_groups(tuning, clr_most_in_group(device));
    if (clr_most_in_group(device) >= CLR_LEAST_GPU_GROUP) return;
    *tuning = built_in_for(&device->capabilities, CPU);
    fit_to_device(tuning, &device->capabilities.info);
}

/* A shape that was asked for is the only one, and is taken on trust. */
static void list_other_shapes(device_tuning *known)
{
    const clr_capabilities *can = &known->device->capabilities;
    const char *usual = clr_tuning_shape_name(&known->built_in),
               *check = getenv("CLARET_SELF_CHECK");
    known->shape_count = 1;
    shape_choice last = can->caps_loops ? GPU : CPU;
    for (shape_choice shape = GPU; shape >= last && !forced; shape--) {
        clr_tuning other = built_in_for(can, shape);
        if (other.gpu_shape != (shape == GPU) || !strcmp(clr_tuning_shape_name(&other), usual))
            continue;
        fit_to_device(&other, &can->info);
        known->shapes[known->shape_count++] = other;
    }
    bool is_trusted = forced || can->is_tested || (check && !strcmp(check, "0"));
    for (int pattern = 0; is_trusted && pattern < CLR_PATTERN_COUNT; pattern++)
        known->verdicts[pattern] = CLR_USUAL_SHAPE;
}

_Atomic int64_t clr_tuning_changes;

static void put_in_force(device_tuning *known)
{
    clr_tuning_changes++;
    clr_tuning *tuning = known->shapes;
    *tuning = known->chosen;
    for (const clr_setting *setting = clr_tuning_settings; setting->name; setting++)
        if (clr_setting_of(&overrides, setting))
            clr_setting_put(tuning, setting, clr_setting_of(&overrides, setting));
    fit_to_device(tuning, &known->device->capabilities.info);
}

/* A bad file is no failure of the call, but a lack of memory is. */
static claret_status read_file(device_tuning *known)
{
    clr_error_detail earlier;
    clr_error_save(&earlier);
    claret_status status =
        clr_tuning_file_read(&known->chosen, &known->stored, known->path, known->device);
    if (status == CLARET_ERROR_MEMORY) return status;
    known->ignored = status != CLARET_OK;
    if (status) snprintf(known->problem, sizeof known->problem, "%s", claret_error_message());
    clr_error_restore(&earlier);
    return CLARET_OK;
}

static device_tuning *add_device(const claret_device *device)
{
    device_tuning *known = clr_alloc_zeroed(1, sizeof *known);
    if (!known) return NULL;
    known->device = device;
    known->chosen = known->built_in = built_in_for(&device->capabilities, forced);
    clr_tuning_file_path(known->path, device, clr_tuning_shape_name(&known->built_in));
    if (read_file(known)) {
        free(known);
        return NULL;
    }
    put_in_force(known);
    list_other_shapes(known);
    LL_PREPEND(tunings, known);
    return known;
}

/* Keeps the lock if it succeeds. */
static claret_status lock_tuning(device_tuning **out, const claret_device *device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!device) return clr_fail(CLARET_ERROR_VALUE, "the device is NULL");
    CLR_TRY(clr_check_fork());
    pthread_once(&once, read_environment);
    if (*complaint) return clr_fail(CLARET_ERROR_VALUE, "%s", complaint);
    pthread_mutex_lock(&lock);
    LL_SEARCH_SCALAR(tunings, *out, device, device);
    if (!*out) *out = add_device(device);
    if (*out) return CLARET_OK;
    pthread_mutex_unlock(&lock);
    return CLARET_ERROR_MEMORY;
}

claret_status clr_tuning_for(clr_tuning *tuning, const claret_queue *queue,
                             clr_pattern_kind pattern)
{
    device_tuning *known;
    CLR_TRY(lock_tuning(&known, queue->device));
    int trial = clr_trial_of(queue->trials, pattern),
        shape = trial ? trial : known->verdicts[pattern];
    if (shape == CLR_UNCHECKED) {
        /* Two threads may both check it. Neither then waits for the other, under locks of its own.
         */
        pthread_mutex_unlock(&lock);
        CLR_TRY(clr_reach_verdict(&shape, queue, pattern));
        pthread_mutex_lock(&lock);
        known->verdicts[pattern] = shape;
    }
    bool has_shape = (size_t)shape <= known->shape_count;
    if (has_shape) *tuning = known->shapes[shape - CLR_USUAL_SHAPE];
    pthread_mutex_unlock(&lock);
    if (has_shape && clr_is_replanning()) fit_to_kernel(tuning, queue->device);
    return has_shape ? CLARET_OK : clr_fail_every_shape(queue->device, pattern);
}

const char *claret_check_shape(const claret_device *device, size_t index)
{
    device_tuning *known;
    if (lock_tuning(&known, device)) return NULL;
    const char *name =
        index < known->shape_count ? clr_tuning_shape_name(&known->shapes[index]) : NULL;
    pthread_mutex_unlock(&lock);
    return name;
}

const char *claret_tuning_name(size_t index)
{
    const clr_setting *setting = clr_tuning_settings;
    for (; setting->name && index; index--)
        setting++;
    return setting->name;
}

claret_status claret_tuning_get_info(claret_tuning_info *info, const claret_device *device)
{
    CLR_REQUIRE(info);
    device_tuning *known;
    CLR_TRY(lock_tuning(&known, device));
    claret_tuning_info ours = {.shape = clr_tuning_shape_name(&known->built_in),
                               .path = known->path,
                               .stored = known->stored,
                               .problem = known->ignored ? known->problem : NULL};
    pthread_mutex_unlock(&lock);
    return clr_results_write(info, &ours, sizeof ours);
}

static claret_status find_setting(const clr_setting **out, const char *name)
{
    if (!name) return clr_fail(CLARET_ERROR_VALUE, "the parameter's name is NULL");
    *out = clr_setting_find(clr_tuning_settings, name, strlen(name));
    return *out ? CLARET_OK
                : clr_fail(CLARET_ERROR_VALUE, "there is no tuning parameter \"%.80s\"", name);
}

claret_status claret_tuning_get(claret_tuning_parameter *parameter, const claret_device *device,
                                const char *name)
{
    CLR_REQUIRE(parameter);
    const clr_setting *setting;
    device_tuning *known;
    CLR_TRY(find_setting(&setting, name));
    CLR_TRY(lock_tuning(&known, device));
    int override = clr_setting_of(&overrides, setting);
    claret_tuning_parameter ours = {.value = override ? override
                                                      : clr_setting_of(&known->chosen, setting),
                                    .built_in = clr_setting_of(&known->built_in, setting),
                                    .overridden = override != 0};
    pthread_mutex_unlock(&lock);
    return clr_results_write(parameter, &ours, sizeof ours);
}

static claret_status refuse_value(const clr_setting *setting, int value)
{
    clr_error_record("%s cannot be %d: it is from %d to %d", setting->name, value, setting->least,
                     setting->largest);
    if (!setting->multiple) clr_error_append(", and a power of two");
    if (setting->multiple > 1) clr_error_append(", and a multiple of %d", setting->multiple);
    return CLARET_ERROR_VALUE;
}

claret_status claret_tuning_set(const claret_device *device, const char *name, int value)
{
    const clr_setting *setting;
    device_tuning *known;
    CLR_TRY(find_setting(&setting, name));
    if (value && !clr_setting_allows(setting, value)) return refuse_value(setting, value);
    CLR_TRY(lock_tuning(&known, device));
    clr_setting_put(&known->chosen, setting,
                    value ? value : clr_setting_of(&known->built_in, setting));
    put_in_force(known);
    pthread_mutex_unlock(&lock);
    return CLARET_OK;
}

claret_status claret_tuning_save(const claret_device *device)
{
    device_tuning *known;
    CLR_TRY(lock_tuning(&known, device));
    claret_status status =
        clr_tuning_file_write(known->path, device, &known->chosen, &known->built_in);
    if (!status) known->stored = true, known->ignored = false;
    pthread_mutex_unlock(&lock);
    return status;
}

claret_status claret_tuning_reset(const claret_device *device)
{
    device_tuning *known;
    CLR_TRY(lock_tuning(&known, device));
    bool is_gone = unlink(known->path) == 0 || errno == ENOENT || errno == ENOTDIR;
    claret_status status = is_gone ? CLARET_OK : clr_fail_errno("remove", known->path);
    if (is_gone) {
        known->chosen = known->built_in;
        known->stored = known->ignored = false;
        put_in_force(known);
    }
    pthread_mutex_unlock(&lock);
    return status;
}
