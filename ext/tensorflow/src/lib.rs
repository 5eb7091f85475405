//! The native half of the `tensorflow` gem. See docs/architecture.md.

mod bindings;
mod c_table;
mod error;
#[allow(unsafe_code)]
mod exchange;
#[allow(unsafe_code)]
mod lineage;
#[allow(unsafe_code)]
mod lite;
mod stack;
#[allow(unsafe_code)]
mod tf;
#[allow(unsafe_code)]
mod vm;

#[magnus::init(name = "tensorflow_ruby")]
fn init(ruby: &magnus::Ruby) -> Result<(), magnus::Error> {
    lineage::watch();
    bindings::init(ruby)
}
