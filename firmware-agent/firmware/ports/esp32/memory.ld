/* The boot ROM's own data lie beyond what is loaded, and are not needed after the start. */
MEMORY {
  CODE (rx) : ORIGIN = 0x40080000, LENGTH = 128K
  DATA (rw) : ORIGIN = 0x3ffb0000, LENGTH = 256K
}
