//! Network namespaces, which are entered by threads that live for one action.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result};

use super::checked;

pub struct Namespace(File);

impl Namespace {
    pub fn new() -> Result<Self> {
        let create = || {
            on_a_thread(|| {
                // SAFETY: no memory is involved.
                checked(unsafe { libc::unshare(libc::CLONE_NEWNET) })?;
                File::open("/proc/thread-self/ns/net")
            })
        };
        let file = match create() {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                enter_user_namespace().context("cannot make a user namespace")?;
                create()
            }
            other => other,
        };
        Ok(Self(file.context("cannot make a network namespace")?))
    }

    pub fn run<T: Send>(&self, action: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        on_a_thread(|| {
            // SAFETY: the descriptor is open.
            checked(unsafe { libc::setns(self.0.as_raw_fd(), libc::CLONE_NEWNET) })?;
            action()
        })
    }
}

fn on_a_thread<T: Send>(action: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(action).join().expect("the action does not panic"))
}

/// Gives this process power over the namespaces that it makes from now on, and over nothing else.
fn enter_user_namespace() -> io::Result<()> {
    // SAFETY: none of these calls involves memory.
    let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
    let unshare = || checked(unsafe { libc::unshare(libc::CLONE_NEWUSER) });
    // Only a process with one thread may do this, and one that we joined may still be exiting.
    let mut attempts = 0;
    while let Err(error) = unshare() {
        attempts += 1;
        if error.kind() != io::ErrorKind::InvalidInput || attempts == 200 {
            return Err(error);
        }
        thread::sleep(Duration::from_millis(5));
    }
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("0 {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("0 {group} 1"))
}
