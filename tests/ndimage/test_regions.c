/* Labels and their statistics. These kernels read words that others are changing, by design, so a
 * simulator that looks for races does not run them. */
#include "support/support.h"

TEST(regions_are_numbered_and_measured)
{
    const int32_t pixels[3][4] = {{0, 5, 0, 1}, {2, 0, 0, 1}, {2, 0, 4, 4}};
    const int32_t wanted[3][4] = {{0, 1, 0, 2}, {3, 0, 0, 2}, {3, 0, 2, 2}};
    claret_array *image, *labels, *index = new_ramp(shared_queue(), 4, 1), *greatest;
    OK(claret_upload(&image, shared_queue(), CLARET_I32, CLARET_SHAPE(3, 4), pixels));
    int64_t count;
    OK(claret_label(&labels, &count, NULL, image, NULL));
    int32_t got[3][4];
    OK(claret_download(labels, got, sizeof got));
    assert_int_equal(count, 3);
    assert_memory_equal(got, wanted, sizeof got);

    OK(claret_label_measure(&greatest, NULL, CLARET_LABEL_MAXIMUM, image, labels, index));
    OK(claret_download(greatest, got[0], sizeof got[0]));
    assert_memory_equal(got[0], ((int32_t[]){5, 4, 2, 0}), sizeof got[0]);
    RELEASE(labels, greatest);

    const bool corners_too[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
    OK(claret_label(&labels, NULL, NULL, image, corners_too));
    OK(claret_download(labels, got, sizeof got));
    assert_int_equal(got[2][0], 1);
    RELEASE(image, labels, index);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(regions_are_numbered_and_measured)};
    return RUN_TESTS(tests, argc, argv);
}
