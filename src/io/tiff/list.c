/* Finds the pages of a TIFF file, and groups them into stacks. */
#include "base/alloc.h"
#include "io/tiff/directory.h"
#include "io/tiff/stack.h"
#include "io/tiff/tiff.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_STACKS = 4096 };

typedef struct tiff_listing {
    clr_container *container;
    clr_tiff_reader *reader;
    clr_tiff_stream *stream;
    uint64_t *directories;
    size_t count, capacity;
} tiff_listing;

/* Follows the chain of pages without their tags, which libtiff takes far longer to parse. Old
 * releases of it also stop at 65535 pages. */
static claret_status find_directories(tiff_listing *job)
{
    uint64_t at = clr_tiff->CurrentDirOffset(job->stream->tiff);
    while (at) {
        /* In a ring, some page comes again at twice its number. */
        if (job->count && at == job->directories[job->count / 2])
            return clr_fail(CLARET_ERROR_FORMAT, "the TIFF file is damaged: its pages form a ring");
        CLR_TRY(clr_reserve(&job->directories, &job->capacity, job->count + 1, sizeof at));
        job->directories[job->count++] = at;
        if (!clr_tiff_next_directory(&at, job->stream))
            return clr_fail(CLARET_ERROR_FORMAT,
                            "the TIFF file is truncated or damaged at page %zu, counting from 0",
                            job->count - 1);
    }
    return CLARET_OK;
}

static claret_status describe_page(clr_tiff_page *page, const tiff_listing *job, size_t number)
{
    *page = (clr_tiff_page){0};
    claret_status status = clr_tiff_turn_to(job->stream, job->directories[number]);
    if (!status) status = clr_tiff_describe(page, job->stream);
    if (status) clr_error_prefix("page %zu: ", number);
    return status;
}

static bool are_alike(const clr_tiff_page *a, const clr_tiff_page *b)
{
    return a->dtype == b->dtype && a->is_thumbnail == b->is_thumbnail &&
           memcmp(a->dims, b->dims, sizeof a->dims) == 0;
}

static claret_status add_page(clr_tiff_stack *stack, const clr_tiff_page *page)
{
    CLR_TRY(clr_reserve(&stack->pages, &stack->capacity, stack->count + 1, sizeof *page));
    stack->pages[stack->count++] = *page;
    return CLARET_OK;
}

static claret_status add_stack(tiff_listing *job, const clr_tiff_page *first,
                               const clr_tiff_shape *shape)
{
    clr_tiff_reader *reader = job->reader;
    if (reader->count == MOST_STACKS)
        return clr_fail(CLARET_ERROR_LIMIT, "a TIFF file may have %d stacks", MOST_STACKS);
    CLR_TRY(
        clr_reserve(&reader->stacks, &reader->capacity, reader->count + 1, sizeof *reader->stacks));
    clr_tiff_stack *stack = &reader->stacks[reader->count++];
    *stack = (clr_tiff_stack){.is_described = shape != NULL};
    if (shape) stack->shape = *shape;
    if (!clr_container_add(job->container, "")) return CLARET_ERROR_MEMORY;
    return add_page(stack, first);
}

/* A page that cannot be loaded leaves the other stacks usable. */
static claret_status note_page(const tiff_listing *job, size_t stack, claret_status status)
{
    clr_dataset *dataset = &job->container->datasets[stack];
    if (status != CLARET_ERROR_UNSUPPORTED) return status;
    return dataset->problem ? CLARET_OK : clr_dataset_note(dataset, status);
}

static claret_status gather_page(tiff_listing *job, const clr_tiff_page *page, claret_status status)
{
    clr_tiff_reader *reader = job->reader;
    size_t i = 0;
    while (i < reader->count &&
           (reader->stacks[i].is_described || !are_alike(reader->stacks[i].pages, page)))
        i++;
    CLR_TRY(i < reader->count ? add_page(&reader->stacks[i], page) : add_stack(job, page, NULL));
    return note_page(job, i, status);
}

/* tifffile and ImageJ write a stack's data in one run. Then the tags of the pages between the first
 * and the last need not be read. */
static bool is_one_run(const tiff_listing *job, size_t number, const clr_tiff_page *first,
                       size_t pages)
{
    clr_tiff_page other;
    uint64_t bytes = clr_tiff_page_bytes(first), from = first->plain_from;
    if (!from || pages < 2) return false;
    for (size_t i = number + 1; i < number + pages; i++)
        if (job->directories[i] >= from && job->directories[i] - from < pages * bytes) return false;
    const size_t probes[] = {1, pages - 1};
    for (size_t i = 0; i < CLR_COUNT(probes); i++)
        if (describe_page(&other, job, number + probes[i]) || !are_alike(first, &other) ||
            other.plain_from != from + probes[i] * bytes)
            return false;
    return true;
}

/* Adds the stack that a description announces, and counts the pages that it takes. It takes none
 * if they are not there, as when a program has copied a few pages with their description. */
static claret_status add_described(size_t *taken, tiff_listing *job, size_t number,
                                   const clr_tiff_page *first, const clr_tiff_shape *shape)
{
    size_t pages = (size_t)shape->pages, left = job->count - number;
    uint64_t bytes = clr_tiff_page_bytes(first), rest = job->stream->size - first->plain_from;
    bool is_alone = (left == 1 || shape->lacks_tags) && pages > 1 && first->plain_from;
    bool lacks_tags = is_alone && shape->may_lack_tags && rest / bytes >= pages;
    if (is_alone && !lacks_tags && first->directory < first->plain_from && rest > bytes + 16)
        return clr_fail(
            CLARET_ERROR_FORMAT,
            "the TIFF file is truncated: it describes %zu pages, and ends in page %" PRIu64, pages,
            CLR_MIN(rest / bytes, pages - 1));
    if (pages > left && !lacks_tags) return CLARET_OK;
    CLR_TRY(add_stack(job, first, shape));
    size_t index = job->reader->count - 1;
    clr_tiff_stack *stack = &job->reader->stacks[index];
    stack->is_one_run = lacks_tags || is_one_run(job, number, first, pages);
    for (size_t i = 1; i < pages && !stack->is_one_run; i++) {
        clr_tiff_page page;
        CLR_TRY(note_page(job, index, describe_page(&page, job, number + i)));
        if (!are_alike(first, &page))
            return clr_fail(CLARET_ERROR_FORMAT,
                            "page %zu is not like page %zu, whose description counts it in",
                            number + i, number);
        CLR_TRY(add_page(stack, &page));
    }
    *taken = lacks_tags ? 1 : pages;
    return CLARET_OK;
}

/* Frames that were appended one by one each describe themselves, and are still one stack. */
static bool says_more_than_page(const clr_tiff_shape *shape, const clr_tiff_page *page)
{
    clr_tiff_shape bare;
    clr_tiff_shape_of_pages(&bare, 1, page);
    return *shape->name || !clr_shape_equal((claret_shape){shape->ndim, shape->dims},
                                            (claret_shape){bare.ndim, bare.dims});
}

static claret_status group_pages(tiff_listing *job)
{
    for (size_t number = 0, taken; number < job->count; number += CLR_MAX(taken, 1)) {
        clr_tiff_page page;
        clr_tiff_shape shape;
        const char *description = NULL;
        claret_status status = describe_page(&page, job, number);
        if (status != CLARET_ERROR_UNSUPPORTED) CLR_TRY(status);
        taken = 0;
        if (!status && clr_tiff->GetField(job->stream->tiff, CLR_TAG_DESCRIPTION, &description) &&
            clr_tiff_shape_parse(&shape, description, &page) && says_more_than_page(&shape, &page))
            CLR_TRY(add_described(&taken, job, number, &page, &shape));
        if (!taken) CLR_TRY(gather_page(job, &page, status));
    }
    return CLARET_OK;
}

static claret_status describe_stack(clr_dataset *dataset, clr_tiff_stack *stack, size_t index,
                                    size_t count)
{
    const clr_tiff_shape *shape = &stack->shape;
    if (!stack->is_described)
        clr_tiff_shape_of_pages(&stack->shape, (int64_t)stack->count, stack->pages);
    char name[32] = "data";
    if (count > 1) snprintf(name, sizeof name, "stack%zu", index);
    const char *chosen = *shape->name ? shape->name : name;
    free(dataset->name);
    if (!(dataset->name = clr_strndup(chosen, strlen(chosen)))) return CLARET_ERROR_MEMORY;
    dataset->dtype = stack->pages->dtype;
    dataset->is_incidental = stack->pages->is_thumbnail;
    dataset->ndim = shape->ndim;
    memcpy(dataset->dims, shape->dims, sizeof dataset->dims);
    CLR_TRY(clr_shape_check(clr_dataset_shape(dataset), UINT8_MAX));
    /* The largest block stands for all, since its size is checked before any is decoded. */
    const clr_tiff_page *largest = NULL;
    for (const clr_tiff_page *page = stack->pages; page < stack->pages + stack->count; page++)
        if (!page->plain_from &&
            (!largest || page->block[1] * page->block[2] > largest->block[1] * largest->block[2]))
            largest = page;
    for (size_t own = 0; own < CLR_PAGE_AXES && largest; own++)
        if (shape->page_axes[own] >= 0) dataset->chunk[shape->page_axes[own]] = largest->block[own];
    return CLARET_OK;
}

static void close_tiff_reader(void *details)
{
    clr_tiff_reader *reader = details;
    for (size_t i = 0; i < reader->count; i++)
        free(reader->stacks[i].pages);
    free(reader->stacks);
    free(reader);
}

claret_status clr_tiff_open(clr_container *container)
{
    clr_tiff_reader *reader = container->reader = clr_alloc_zeroed(1, sizeof *reader);
    if (!reader) return CLARET_ERROR_MEMORY;
    container->read = clr_tiff_read;
    container->close = close_tiff_reader;
    tiff_listing job = {.container = container, .reader = reader};
    CLR_TRY(clr_tiff_stream_open(&job.stream, container->descriptor, "rm"));
    reader->is_big_endian = clr_tiff->IsBigEndian(job.stream->tiff);
    claret_status status = find_directories(&job);
    if (!status) status = group_pages(&job);
    for (size_t i = 0; !status && i < reader->count; i++)
        status = describe_stack(&container->datasets[i], &reader->stacks[i], i, reader->count);
    free(job.directories);
    clr_tiff_stream_close(job.stream);
    return status;
}
