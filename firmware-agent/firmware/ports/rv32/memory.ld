/* QEMU's virt board. pqlab_agent/emulation/qemu.py puts its parameters after these regions. */
MEMORY {
  CODE (rx) : ORIGIN = 0x80000000, LENGTH = 512K
  DATA (rw) : ORIGIN = 0x80080000, LENGTH = 512K
}
