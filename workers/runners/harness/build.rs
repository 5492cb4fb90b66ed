use std::{env, process::Command};

fn main() {
    let rustc = env::var("RUSTC").expect("Cargo names the compiler");
    let version = Command::new(rustc).arg("--version").output().expect("rustc runs");
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().replace('\x1f', " ");
    let level = env::var("OPT_LEVEL").expect("Cargo gives the optimisation level");
    println!("cargo::rustc-env=PQLAB_RUSTC={}", String::from_utf8_lossy(&version.stdout).trim());
    println!("cargo::rustc-env=PQLAB_RUSTFLAGS=-Copt-level={level} {flags}");
}
