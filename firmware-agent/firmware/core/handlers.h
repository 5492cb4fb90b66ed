// One function for each kind of request.
#pragma once

void handle_hello(void);
void handle_measure(void);
void handle_evaluate(void);
void handle_energy(void);
void handle_channel(void);
