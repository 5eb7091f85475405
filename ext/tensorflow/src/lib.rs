//! The part of the `tensorflow` gem's extension that speaks to Ruby. The rest is the crate in
//! ../core. See docs/architecture.md.

#[forbid(unsafe_code)]
mod bindings;
mod error;
mod hooks;
#[allow(unsafe_code)]
mod vm;

#[magnus::init(name = "tensorflow_ruby")]
fn init(ruby: &magnus::Ruby) -> Result<(), magnus::Error> {
    tensorflow_core::process::watch_forks();
    bindings::init(ruby)
}
