/* cc first.c $(pkg-config --cflags --libs claret) && ./a.out   prints "mean gamma 2.475" */
#include <claret/claret.h>
#include <stdio.h>

int main(void)
{
    const float momentum[] = {0.0f, 1.5f, 4.8f, 9.9f};
    claret_queue *q = NULL;
    claret_array *p = NULL;
    double gamma;

    int failed = claret_queue_open(&q, NULL) /* NULL: the best device */
                 || claret_upload(&p, q, CLARET_F32, CLARET_SHAPE(4), momentum) ||
                 claret_eval_double(&gamma, q, "mean(sqrt(1 + (p / mc)**2))",
                                    CLARET_ARGS(CLARET_ARG("p", p), CLARET_ARG("mc", 2.0)));

    if (failed)
        fprintf(stderr, "%s\n", claret_error_message());
    else
        printf("mean gamma %.4g\n", gamma);

    claret_array_release(p); /* releasing NULL does nothing */
    claret_queue_release(q);
    return failed;
}
