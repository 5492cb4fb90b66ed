#include "espressif.h"

#define WATCHDOG_KEY 0x50d83aa1
enum { FIFO_BYTES = 128 };

static void set_watchdog(uint32_t lock, uint32_t watchdog, uint32_t setting) {
  REGISTER(lock) = WATCHDOG_KEY;
  REGISTER(watchdog) = setting;
  REGISTER(lock) = 0;
}

void stop_watchdogs(uint32_t timer_group_setting) {
  set_watchdog(RTC_WATCHDOG_LOCK, RTC_WATCHDOG, 0);
  set_watchdog(TIMG0_WATCHDOG_LOCK, TIMG0_WATCHDOG, timer_group_setting);
  set_watchdog(TIMG1_WATCHDOG_LOCK, TIMG1_WATCHDOG, timer_group_setting);
}

static void route(Gpio gpio, uint32_t signal, bool driven) {
  REGISTER(driven ? GPIO_DRIVE : GPIO_RELEASE) = 1u << gpio.number;
  REGISTER(GPIO_CLEAR) = 1u << gpio.number;
  REGISTER(GPIO_OUTPUT_ROUTES + 4 * gpio.number) = signal | DRIVEN_BY_GPIO;
  REGISTER(gpio.pad) = FIELD(PAD_FUNCTION, wiring.pad_function) | FIELD(PAD_STRENGTH, 2) |
                       PAD_INPUT | (driven ? 0 : PAD_PULL_UP);
}

void start_peripherals(uint32_t timer_setting) {
  uint32_t used = UART1_PERIPHERAL | UART_MEMORY | TIMG0_PERIPHERAL;
  REGISTER(PERIPHERAL_CLOCKS) |= used;
  REGISTER(PERIPHERAL_RESETS) &= ~used;

  // The divider may change only while the timer is off.
  REGISTER(TIMER_CONFIG) = 0;
  REGISTER(TIMER_CONFIG) = timer_setting | TIMER_UPWARDS;
  REGISTER(TIMER_CONFIG) |= TIMER_ON;
  REGISTER(TIMER_INTERRUPTS) = ALARM_INTERRUPT;

  // With the radio off, this oscillator's jitter is the generator's source of noise.
  CHANGE(RTC_CLOCKS, RC_OSCILLATOR_OFF, RC_OSCILLATOR_TO_CORE);

  for (Pin pin = PIN_SDA; pin <= PIN_MARKER; pin++) {
    route(wiring.pins[pin], wiring.gpio_signal, pin == PIN_MARKER);
  }
  route(wiring.link_out, wiring.uart1_signal, true);
  route(wiring.link_in, wiring.gpio_signal, false);
  REGISTER(GPIO_INPUT_ROUTES + 4 * wiring.uart1_signal) = THROUGH_MATRIX | wiring.link_in.number;
}

uint64_t board_micros(void) {
  REGISTER(TIMER_LATCH) = LATCHING;
  while (REGISTER(TIMER_LATCH) & LATCHING) continue;
  return (uint64_t)REGISTER(TIMER_HIGH) << 32 | REGISTER(TIMER_LOW);
}

void delay_micros(uint32_t micros) {
  for (uint64_t until = board_micros() + micros; board_micros() <= until;) continue;
}

void board_sleep(uint32_t micros) {
  uint64_t alarm = board_micros() + micros;
  REGISTER(ALARM_HIGH) = (uint32_t)(alarm >> 32);
  REGISTER(ALARM_LOW) = (uint32_t)alarm;
  REGISTER(TIMER_CONFIG) |= ALARM_ON;
  board_halt();
  REGISTER(TIMER_INTERRUPTS_CLEAR) = ALARM_INTERRUPT;
}

void uart_set_divider(Line line, uint32_t clock_hz, uint32_t baud) {
  uint32_t sixteenths = (clock_hz * 16 + baud / 2) / baud;
  UART_REGISTER(line, UART0_DIVIDER) =
      FIELD(DIVIDER_WHOLE, sixteenths / 16) | FIELD(DIVIDER_SIXTEENTHS, sixteenths % 16);
}

int uart_read(Line line) {
  if (!(UART_REGISTER(line, UART0_STATUS) & RECEIVED_COUNT)) return -1;
  return (uint8_t)UART_REGISTER(line, UART0);
}

void uart_await_room(Line line) {
  uint32_t full = FIELD(UNSENT_COUNT, FIFO_BYTES - 2);
  while ((UART_REGISTER(line, UART0_STATUS) & UNSENT_COUNT) >= full) continue;
}

void uart_flush(Line line) {
  while (UART_REGISTER(line, UART0_STATUS) & UNSENT_COUNT) continue;
  // The sender's state lags the FIFO by a few cycles.
  for (volatile int i = 0; i < 50; i++) continue;
  while (UART_REGISTER(line, UART0_STATE) & SENDER_STATE) continue;
}

// The I2C lines' outputs stay low, and are driven or released.
void board_set_pin(Pin pin, bool high) {
  uint32_t action =
      pin == PIN_MARKER ? (high ? GPIO_SET : GPIO_CLEAR) : (high ? GPIO_RELEASE : GPIO_DRIVE);
  REGISTER(action) = 1u << wiring.pins[pin].number;
}

bool board_get_pin(Pin pin) { return REGISTER(GPIO_LEVELS) >> wiring.pins[pin].number & 1; }

// The generator gains little entropy between two reads, so many are folded together.
uint32_t board_random(void) {
  uint32_t word = 0;
  for (int i = 0; i < 32; i++) {
    delay_micros(2);
    word = (word << 1 | word >> 31) ^ REGISTER(RANDOM_DATA);
  }
  return word;
}

void board_chip_id(uint8_t id[6]) {
  uint64_t mac = (uint64_t)REGISTER(MAC_HIGH) << 32 | REGISTER(MAC_LOW);
  for (int i = 5; i >= 0; i--, mac >>= 8) id[i] = (uint8_t)mac;
}
