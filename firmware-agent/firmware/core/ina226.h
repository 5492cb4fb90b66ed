// Texas Instruments' INA226 power monitor (data sheet SBOS547), at address 0x40.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A reading is the mean of this many conversions, so no peak falls between two polls.
enum { INA226_AVERAGED = 1024, INA226_SPEEDS = 8 };

bool ina226_present(void);
// From one conversion of the shunt's voltage to the next. Speed 0 is the fastest.
uint32_t ina226_period_micros(int speed);
void ina226_trigger(int speed);
// The reading that was triggered, which must be complete by now.
uint64_t ina226_microwatts(uint32_t shunt_microohms);
