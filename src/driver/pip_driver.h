/* Adds the CPU driver that `pip install 'claret[cpu]'` brings to the system's drivers. */
#ifndef CLR_DRIVER_PIP_DRIVER_H
#define CLR_DRIVER_PIP_DRIVER_H

/* An ICD loader that offers that driver beside the others, or NULL if it is not installed. */
void *clr_open_loader_with_pip_driver(void);

#endif
