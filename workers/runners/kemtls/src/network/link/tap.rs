//! A packet socket on the far end of a veth pair.

use std::io::{self, Read};
use std::mem;
use std::os::fd::AsRawFd;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use socket2::{Domain, Socket, Type};

use super::checked;

const SIOCGSTAMPNS: u32 = 0x8907;

pub struct Tap(pub Socket);

impl Tap {
    pub fn open(interface: i32) -> Result<Self> {
        let socket = Socket::new(Domain::PACKET, Type::RAW, None).context("no packet socket")?;
        socket.set_nonblocking(true)?;
        // The kernel lowers these to its limits.
        socket.set_recv_buffer_size(64 << 20)?;
        socket.set_send_buffer_size(64 << 20)?;
        // SAFETY: zeros are a valid address, and its true size is passed.
        checked(unsafe {
            let mut address: libc::sockaddr_ll = mem::zeroed();
            address.sll_family = libc::AF_PACKET as u16;
            address.sll_protocol = (libc::ETH_P_IP as u16).to_be();
            address.sll_ifindex = interface;
            libc::bind(socket.as_raw_fd(), (&raw const address).cast(), size_of_val(&address) as _)
        })?;
        let tap = Self(socket);
        tap.age(); // asking once turns the stamps on
        Ok(tap)
    }

    /// The next frame and how long it has waited for us, which must not add to its delay.
    pub fn read(&self) -> io::Result<Option<(Vec<u8>, Duration)>> {
        let mut frame = [0; 2048];
        match (&self.0).read(&mut frame) {
            Ok(length) => Ok(Some((frame[..length].to_vec(), self.age().unwrap_or_default()))),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn age(&self) -> Option<Duration> {
        let mut stamp = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the call fills in a timespec.
        checked(unsafe { libc::ioctl(self.0.as_raw_fd(), SIOCGSTAMPNS as _, &mut stamp) }).ok()?;
        let stamp = UNIX_EPOCH + Duration::new(stamp.tv_sec as u64, stamp.tv_nsec as u32);
        SystemTime::now().duration_since(stamp).ok()
    }

    /// Frames that found the socket's buffer full, since the last call.
    pub fn take_overruns(&self) -> io::Result<u64> {
        let mut counts = libc::tpacket_stats { tp_packets: 0, tp_drops: 0 };
        let mut size = size_of_val(&counts) as libc::socklen_t;
        let (socket, counts_at) = (self.0.as_raw_fd(), (&raw mut counts).cast());
        // SAFETY: the call fills in at most `size` bytes.
        checked(unsafe {
            libc::getsockopt(
                socket,
                libc::SOL_PACKET,
                libc::PACKET_STATISTICS,
                counts_at,
                &mut size,
            )
        })?;
        Ok(counts.tp_drops.into())
    }
}
