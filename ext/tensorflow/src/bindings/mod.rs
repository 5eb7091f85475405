//! The Ruby-facing classes and conversions.

mod archive;
mod attrs;
mod bind;
mod call;
mod dispatch;
mod element;
mod errors;
mod from_ruby;
mod graph;
mod graveyard;
mod interop;
mod lite;
mod ops;
mod runtime;
mod session;
mod tensor;
mod to_ruby;
mod types;

use magnus::{prelude::*, RClass, RModule, Ruby, TryConvert};

pub fn init(ruby: &Ruby) -> Result<(), magnus::Error> {
    let root = ruby.define_module("TensorFlow")?;
    let native = root.define_module("Native")?;
    runtime::init(native)?;
    types::init(native)?;
    tensor::init(ruby, root, native)?;
    interop::init(ruby, native)?;
    ops::init(native)?;
    call::init(ruby, native)?;
    dispatch::init(native)?;
    session::init(ruby, native)?;
    lite::init(ruby, native)?;
    archive::init(ruby, native)?;
    native.define_singleton_method("exchange", magnus::function!(crate::exchange::exchange, 2))?;
    graph::init(ruby, native)
}

/// magnus looks a type's class up at first use, and panics if a Timeout or a signal arrives just then. So use it now.
fn define_wrapper<T: magnus::TypedData>(ruby: &Ruby, under: RModule, name: &str) -> Result<RClass, magnus::Error> {
    under.define_class(name, ruby.class_object()).map(|_| T::class(ruby))
}

/// A constant under `TensorFlow` that the Ruby half defines; the private ones too.
fn constant<T: TryConvert>(ruby: &Ruby, name: &str) -> Result<T, magnus::Error> {
    ruby.class_object().const_get::<_, RModule>("TensorFlow")?.const_get(name)
}
