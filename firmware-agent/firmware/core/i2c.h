// An I2C master at up to 100 kHz on two open-drain pins, for devices with 16-bit registers.
// Both give false if the device does not acknowledge.
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool i2c_write_register(uint8_t device, uint8_t index, uint16_t value);
bool i2c_read_register(uint8_t device, uint8_t index, uint16_t *value);
