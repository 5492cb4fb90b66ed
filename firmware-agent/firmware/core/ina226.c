#include "ina226.h"

#include "i2c.h"
#include "messages.h"

enum { ADDRESS = 0x40 };
enum { CONFIGURATION = 0, SHUNT = 1, BUS = 2, MASK_ENABLE = 6, MANUFACTURER = 0xfe, DIE = 0xff };
enum { AVERAGE_1024 = 7 << 9, SHUNT_AND_BUS_ONCE = 3, CONVERSION_READY = 1 << 3 };

static uint16_t read_register(uint8_t index) {
  uint16_t value;
  if (!i2c_read_register(ADDRESS, index, &value)) fail("sensor", "the INA226 stopped answering");
  return value;
}

bool ina226_present(void) {
  uint16_t manufacturer, die;
  return i2c_read_register(ADDRESS, MANUFACTURER, &manufacturer) && manufacturer == 0x5449 &&
         i2c_read_register(ADDRESS, DIE, &die) && die >> 4 == 0x226;
}

uint32_t ina226_period_micros(int speed) {
  static const uint16_t conversion[INA226_SPEEDS] = {140, 204, 332, 588, 1100, 2116, 4156, 8244};
  return 2u * conversion[speed];  // the shunt and the bus take turns
}

void ina226_trigger(int speed) {
  uint16_t setting = (uint16_t)(AVERAGE_1024 | speed << 6 | speed << 3 | SHUNT_AND_BUS_ONCE);
  if (!i2c_write_register(ADDRESS, CONFIGURATION, setting)) {
    fail("sensor", "the INA226 stopped answering");
  }
}

uint64_t ina226_microwatts(uint32_t shunt_microohms) {
  if (!(read_register(MASK_ENABLE) & CONVERSION_READY)) {
    fail("sensor", "the INA226 did not finish its reading in time");
  }
  int16_t shunt = (int16_t)read_register(SHUNT);
  uint16_t bus = read_register(BUS);
  if (shunt == INT16_MAX) fail("sensor", "the current is beyond the INA226's range for this shunt");
  if (shunt <= 0) fail("sensor", "no current flows from IN+ to IN-; check the INA226's wiring");
  if (bus < 800) fail("sensor", "the INA226 sees under 1 V; connect its VBUS pin to the supply");
  // A step is 2.5 uV across the shunt, and 1.25 mV on the bus.
  return (uint64_t)shunt * bus * 3125 / shunt_microohms;
}
