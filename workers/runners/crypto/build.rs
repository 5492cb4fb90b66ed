use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=PQLAB_LIBOQS_BUILD");
    let build = env::var("PQLAB_LIBOQS_BUILD")
        .expect("liboqs is built first: run `make build`, or `python -m tools.native cargo ...`");
    println!("cargo::rustc-link-search=native={build}/lib");
    println!("cargo::rustc-link-lib=static=oqs");
}
