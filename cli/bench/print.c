/* Prints the benchmark's JSON report as tables of text. */
#include "bench/print.h"

#include <stdbool.h>
#include <stdio.h>

static double figure_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const char *string(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void print_heading(const json_t *report)
{
    const json_t *device = json_object_get(report, "device");
    const json_t *copy = json_object_get(report, "copy_bytes_per_second");
    printf("%s (%s)\n", string(device, "name"), string(device, "platform"));
    printf("2^%.0f %s, matrices %.0f x %.0f\n", figure_of(report, "size"), string(report, "dtype"),
           figure_of(report, "height"), figure_of(report, "width"));
    if (!copy) return;
    printf("Device copy: %.1f GB/s by Claret", figure_of(copy, "claret") / 1e9);
    if (figure_of(copy, "driver") > 0)
        printf(", %.1f by the driver", figure_of(copy, "driver") / 1e9);
    puts("; the floor is at the faster rate");
}

static void print_row(const json_t *row, bool nominal)
{
    double seconds = figure_of(row, "seconds"), floor = figure_of(row, "floor_seconds");
    double moved = figure_of(row, "input_bytes") + (floor > 0 ? figure_of(row, "output_bytes") : 0);
    printf("%-3s %-10s %-20s %10.1f %8.1f", string(row, "label"), string(row, "name"),
           string(row, "work"), seconds * 1e6, moved / seconds / 1e9);
    if (floor > 0) {
        printf(" %10.1f %7.3f", floor * 1e6, seconds / floor);
        if (nominal) printf(" %8.3f", seconds / figure_of(row, "nominal_seconds"));
    } else { /* a transfer */
        printf(" %*s", nominal ? 27 : 18, "");
    }
    printf(" %7.0f %10.0f  %s\n", figure_of(row, "kernels"), figure_of(row, "scratch_bytes"),
           string(row, "wrong") ? "WRONG" : "right");
}

static void print_rows(const json_t *rows)
{
    bool nominal = json_object_get(json_array_get(rows, 0), "nominal_seconds") != NULL;
    printf("\n%-14s %-20s %10s %8s %10s %7s", "row", "work", "time us", "GB/s", "floor us",
           "/ floor");
    if (nominal) printf(" %8s", "/ 3 TB/s");
    printf(" %7s %10s  %s\n", "kernels", "scratch B", "result");
    for (size_t i = 0; i < json_array_size(rows); i++)
        print_row(json_array_get(rows, i), nominal);
}

static void print_launch(const json_t *launch)
{
    static const char *const ways[][2] = {{"by position", "by_position_seconds"},
                                          {"by name", "by_name_seconds"},
                                          {"by plan", "by_plan_seconds"}};
    double floor = figure_of(launch, "floor_seconds");
    printf("\n%-14s %-20s %10s %10s %7s  %s\n", "row", "arguments", "time us", "OpenCL us",
           "/ floor", "result");
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        double seconds = figure_of(launch, ways[i][1]);
        printf("%-3s %-10s %-20s %10.3f %10.3f %7.3f  %s\n", string(launch, "label"), "launch",
               ways[i][0], seconds * 1e6, floor * 1e6, seconds / floor,
               string(launch, "wrong") ? "WRONG" : "right");
    }
}

static double per_element(const json_t *figures, const char *key)
{
    return figure_of(figures, key) / figure_of(figures, "elements");
}

static void print_scaling(const json_t *rows)
{
    printf("\nPer element, at %.0f elements and at ten times that\n",
           figure_of(json_object_get(json_array_get(rows, 0), "small"), "elements"));
    printf("%-14s %21s %21s\n", "row", "time ps", "scratch B");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *small = json_object_get(row, "small"), *large = json_object_get(row, "large");
        printf("%-3s %-10s %10.2f %10.2f %10.2g %10.2g\n", string(row, "label"),
               string(row, "name"), per_element(small, "seconds") * 1e12,
               per_element(large, "seconds") * 1e12, per_element(small, "scratch_bytes"),
               per_element(large, "scratch_bytes"));
    }
}

void bench_print(const json_t *report)
{
    const json_t *rows = json_object_get(report, "rows");
    const json_t *launch = json_object_get(report, "launch");
    const json_t *scaling = json_object_get(report, "scaling");
    const json_t *cache = json_object_get(report, "warm_cache");
    print_heading(report);
    if (rows) print_rows(rows);
    if (launch) print_launch(launch);
    if (scaling) print_scaling(scaling);
    if (cache)
        printf("\nA second process compiled %.0f programs, and loaded %.0f from the cache\n",
               figure_of(cache, "compiled"), figure_of(cache, "loaded"));
}
