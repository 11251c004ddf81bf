/* The calls and the statuses of <claret/io.h> that neither the tool nor Python shows. */
#include "support/support.h"

static const double values[] = {0.5, 1.25, 2.5, -3e-9};

static void save_values(const char *path)
{
    claret_array *array;
    OK(claret_upload(&array, shared_queue(), CLARET_F64, CLARET_SHAPE(2, 2), values));
    OK(claret_save_array(path, array, NULL));
    RELEASE(array);
}

/* Takes over the array. */
static void assert_values(claret_array *array)
{
    double got[CLR_COUNT(values)];
    claret_shape shape = claret_array_shape(array);
    REQUIRE(shape.ndim == 2 && shape.dims[0] == 2 && shape.dims[1] == 2);
    assert_int_equal(claret_array_dtype(array), CLARET_F64);
    OK(claret_download(array, got, sizeof got));
    assert_memory_equal(got, values, sizeof got);
    RELEASE(array);
}

TEST(any_format_loads_as_one_array)
{
    if (!claret_device_describe(claret_queue_device(shared_queue()))->fp64)
        skip_because("a table loads as float32 on a device without float64");
    const char *const names[] = {"x.npy", "x.npz", "x.txt", "x.csv",
                                 "x.tsv", "x.tif", "x.h5",  "x.nxs"};
    for (size_t i = 0; i < CLR_COUNT(names); i++) {
        string path = scratch_path(names[i]);
        claret_array *loaded;
        save_values(path.text);
        OK(claret_load_array(&loaded, shared_queue(), path.text, NULL));
        assert_values(loaded);
    }
}

TEST(parsing_memory_keeps_a_copy)
{
    string path = scratch_path("x.npy");
    save_values(path.text);
    char bytes[1024];
    FILE *stream = fopen(path.text, "rb");
    REQUIRE(stream);
    size_t length = fread(bytes, 1, sizeof bytes, stream);
    fclose(stream);

    claret_file *file;
    claret_array *loaded;
    OK(claret_file_parse(&file, bytes, length, NULL));
    memset(bytes, 0, sizeof bytes);
    OK(claret_file_load(&loaded, shared_queue(), file, 0));
    assert_values(loaded);
    FAILS(CLARET_ERROR_INDEX, "", claret_file_load(&loaded, shared_queue(), file, 1));
    claret_file_release(file);
}

TEST(an_ambiguous_file_and_a_limit_have_their_own_statuses)
{
    string table = scratch_path("t.txt"), archive = scratch_path("zeros.npz");
    claret_bundle *bundle;
    write_file(table.text, "x,x,c1\n1,2,3\n");
    FAILS(CLARET_ERROR_FORMAT, "", claret_load(&bundle, shared_queue(), table.text, NULL));

    static char wide_row[2 * 16385 + 1];
    for (size_t i = 0; i + 1 < sizeof wide_row; i++)
        wide_row[i] = "1 "[i % 2];
    write_file(table.text, wide_row);
    FAILS(CLARET_ERROR_LIMIT, "", claret_load(&bundle, shared_queue(), table.text, NULL));

    static const double zeros[1000];
    claret_array *array;
    OK(claret_upload(&array, shared_queue(), CLARET_F64, CLARET_SHAPE(1000), zeros));
    OK(claret_save_array(archive.text, array,
                         CLARET_OPTIONS(claret_save_options, .compress = true)));
    FAILS(CLARET_ERROR_LIMIT, "unpack",
          claret_load(&bundle, shared_queue(), archive.text,
                      CLARET_OPTIONS(claret_load_options, .limit = sizeof zeros)));
    RELEASE(array);
}

TEST(a_file_goes_out_and_comes_back_in_parts)
{
    string path = scratch_path("parts.h5");
    claret_array *array, *part;
    OK(claret_upload(&array, shared_queue(), CLARET_F64, CLARET_SHAPE(2, 2), values));
    claret_part_writer *writer;
    OK(claret_part_writer_open(&writer, path.text, NULL));
    for (int i = 0; i < 3; i++)
        OK(claret_part_writer_append(writer, "scan/frames", array));
    OK(claret_part_writer_append(writer, NULL, array));
    claret_file *file;
    FAILS(CLARET_ERROR_IO, "", claret_file_read(&file, path.text, NULL));
    OK(claret_part_writer_finish(writer));
    FAILS(CLARET_ERROR_VALUE, "finished", claret_part_writer_append(writer, NULL, array));
    claret_part_writer_release(writer);
    RELEASE(array);

    size_t index;
    OK(claret_file_read(&file, path.text, NULL));
    FAILS(CLARET_ERROR_VALUE, "scan/frames float64 (6, 2), data",
          claret_file_find_main(&index, file));
    OK(claret_file_find(&index, file, "frames"));
    OK(claret_file_load_frames(&part, shared_queue(), file, index,
                               CLARET_INDICES(claret_slice(2, 4, 1))));
    assert_values(part);
    claret_part_reader *reader;
    OK(claret_part_reader_open(&reader, shared_queue(), file, index,
                               CLARET_OPTIONS(claret_part_options, .length = 2)));
    claret_file_release(file);
    assert_int_equal(claret_part_reader_describe(reader)->count, 3);
    for (int i = 0; i < 3; i++) {
        OK(claret_part_reader_next(&part, reader));
        assert_ptr_equal(claret_array_queue(part), shared_queue());
        assert_values(part);
    }
    OK(claret_part_reader_next(&part, reader));
    assert_null(part);
    claret_part_reader_release(reader);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_format_loads_as_one_array),
        cmocka_unit_test(a_file_goes_out_and_comes_back_in_parts),
        cmocka_unit_test(parsing_memory_keeps_a_copy),
        cmocka_unit_test(an_ambiguous_file_and_a_limit_have_their_own_statuses),
    };
    return RUN_TESTS(tests, argc, argv);
}
