/* One memory, seen at 0x40380000 as code and at 0x3fc80000 as data. */
MEMORY {
  CODE (rx) : ORIGIN = 0x40380000, LENGTH = 136K
  DATA (rw) : ORIGIN = 0x3fc80000 + 136K, LENGTH = 384K - 136K
}
