/* Stands for vkfft.c in a build without VkFFT. */
#include "fft/plan.h"

claret_status clr_fft_generate(clr_fft_plan *plan, const claret_queue *queue)
{
    (void)plan;
    (void)queue;
    return clr_fail(CLARET_ERROR_UNSUPPORTED,
                    "Claret was built without VkFFT, which Fourier transforms need; install it "
                    "(Debian and Ubuntu: apt install libvkfft-dev), and build Claret again");
}
