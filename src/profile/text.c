/* A profile as a table and as a trace. Integers carry the decimals, which no locale changes. */
#include "base/alloc.h"
#include "base/file.h"
#include "profile/profile.h"

#include <inttypes.h>

/* More commands than this at once, in one queue, share the last track. */
enum { MOST_TRACKS = 256 };

typedef struct decimal {
    char text[24];
} decimal;

static decimal thousandths(uint64_t count)
{
    decimal out;
    snprintf(out.text, sizeof out.text, "%" PRIu64 ".%03" PRIu64, count / 1000, count % 1000);
    return out;
}

/* The bytes of the UTF-8 character at `at`; 0 when it is malformed, or a control character. */
static size_t printable_length(const unsigned char *at)
{
    if (*at < 0x80) return *at >= ' ' && *at != 0x7F;
    static const uint32_t least[] = {[2] = 0xA0, [3] = 0x800, [4] = 0x10000};
    if (*at < 0xC0 || *at > 0xF7) return 0;
    size_t length = 2 + (*at >= 0xE0) + (*at >= 0xF0);
    uint32_t code = *at & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3F);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

static void add_table_line(clr_text *text, const claret_profile_row *row, uint64_t of_total)
{
    uint64_t share =
        of_total ? (uint64_t)(1000.0 * (double)row->total / (double)of_total + 0.5) : 0;
    clr_text_printf(text, "%9" PRIu64 " %12s %12s %4" PRIu64 ".%" PRIu64 "%%  ", row->calls,
                    thousandths((row->total + 500) / 1000).text,
                    thousandths((uint64_t)(row->mean + 0.5)).text, share / 10, share % 10);
    for (const char *at = row->name; *at;) {
        size_t length = printable_length((const unsigned char *)at);
        clr_text_add_bytes(text, length ? at : "?", CLR_MAX(length, 1));
        at += CLR_MAX(length, 1);
    }
    clr_text_add(text, "\n");
}

claret_status claret_profile_table(char **out, const claret_profile *profile)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(profile);
    const claret_profile_info *info = &profile->info;
    clr_text text = {0};
    clr_text_printf(&text, "%9s %12s %12s %7s  name\n", "calls", "total ms", "mean us", "share");
    for (size_t i = 0; i < info->row_count; i++)
        add_table_line(&text, &profile->rows[i], info->total);
    double mean = (double)info->total / (double)CLR_MAX(info->calls, 1);
    add_table_line(&text, &(claret_profile_row){"(all)", info->calls, info->total, .mean = mean},
                   info->total);
    if (info->untimed) clr_text_printf(&text, "%9" PRIu64 " %35s(untimed)\n", info->untimed, "");
    claret_status status = clr_text_status(&text);
    if (status) clr_text_free(&text);
    *out = text.data;
    return status;
}

static void put_escaped(FILE *stream, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = printable_length(at);
        if (*at == '"' || *at == '\\') fputc('\\', stream);
        if (*at == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0)
            fprintf(stream, "\\u%04x", *++at);
        else if (length)
            fwrite(at, 1, length, stream);
        else
            fprintf(stream, "\\u%04x", *at < 0x80 ? *at : 0xFFFD);
        at += CLR_MAX(length, 1);
    }
}

/* Perfetto drops a call that overlaps another on its track, so a queue has as many as it needs. */
typedef struct tracks {
    size_t first, count; /* those of the queue being written */
    int64_t free_from[MOST_TRACKS];
} tracks;

static void put_track_name(FILE *stream, const tracks *t, const clr_timed_call *call)
{
    fprintf(stream,
            ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%zu,\"name\":\"thread_name\","
            "\"args\":{\"name\":\"queue %" PRIu64,
            t->first + t->count, call->queue);
    if (t->count) fprintf(stream, ", lane %zu", t->count + 1);
    fputs(" (", stream);
    put_escaped(stream, call->device);
    fputs(")\"}}", stream);
}

static size_t choose_track(FILE *stream, tracks *t, const clr_timed_call *call)
{
    size_t track = 0;
    while (track < t->count && track < MOST_TRACKS - 1 && t->free_from[track] > call->start)
        track++;
    if (track == t->count) {
        put_track_name(stream, t, call);
        t->count++;
    }
    t->free_from[track] = call->start + (int64_t)call->length;
    return t->first + track;
}

static void put_calls(FILE *stream, const clr_timed_call *calls, size_t count)
{
    int64_t origin = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        origin = CLR_MIN(origin, calls[i].start);
    tracks t = {.first = 2}; /* a track with its process's number would be shown as the main one */
    for (size_t i = 0; i < count; i++) {
        if (i && calls[i].queue != calls[i - 1].queue) {
            t.first += t.count;
            t.count = 0;
        }
        size_t track = choose_track(stream, &t, &calls[i]);
        fprintf(stream, ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%zu,\"ts\":%s,\"dur\":%s,\"name\":\"",
                track, thousandths((uint64_t)calls[i].start - (uint64_t)origin).text,
                thousandths(calls[i].length).text);
        put_escaped(stream, calls[i].row->name);
        fputs("\"}", stream);
    }
}

claret_status claret_profile_save_trace(const char *path, const claret_profile *profile)
{
    CLR_REQUIRE(profile);
    CLR_REQUIRE(path);
    const claret_profile_info *info = &profile->info;
    clr_new_file file;
    CLR_TRY(clr_new_file_open(&file, path));
    fputs("{\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"Claret\"}}",
          file.stream);
    put_calls(file.stream, profile->ledger.calls, profile->ledger.count);
    fprintf(file.stream,
            "\n],\"displayTimeUnit\":\"ns\","
            "\"otherData\":{\"dropped\":%" PRIu64 ",\"untimed\":%" PRIu64 "}}\n",
            info->calls - info->traced, info->untimed);
    return clr_new_file_close(&file, CLARET_OK, true);
}
