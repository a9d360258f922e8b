/* Sharing one processor. Programs that run at once on it are slowed alike by whatever else the
 * machine does, so their CPU times can be compared to about 1% where wall times scatter by ten. */
#pragma once

#include "base/system/process.h"

/* Keeps temper, and the processes that it starts from now on, on one processor, or lets them go. */
void processor_pin(void);
void processor_release(void);

/* Runs the processes at once on one processor, and waits for all. One that cannot be started has
 * a status other than 0. */
void processor_share(struct process *processes, size_t count);

/* Pins, and starts a thread that only burns time. Stopping it releases the processor, and gives the
 * thread's CPU seconds. A program that works on one thread meanwhile gets as many; one that waits
 * gets fewer, and one with several busy threads more, however busy the machine is. */
void processor_start_rival(void);
double processor_stop_rival(void);
