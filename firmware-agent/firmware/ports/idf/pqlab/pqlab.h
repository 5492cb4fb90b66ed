#pragma once

// Starts the task that answers pqlab's agent. It takes over UART0, UART1 and five pins.
void pqlab_start(void);
