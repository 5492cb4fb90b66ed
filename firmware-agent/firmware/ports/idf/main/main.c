#include "pqlab.h"

void app_main(void) { pqlab_start(); }
