//! The Ruby-facing classes and conversions.

mod arrivals;
mod attrs;
mod binary;
mod bind;
mod call;
mod cancellation;
mod csv;
mod dependents;
mod dispatch;
mod files;
mod flat_graph;
mod from_ruby;
mod function;
mod function_library;
mod graph;
mod guard;
mod hdf5;
mod lite_converter;
mod lite_model;
mod lite_runner;
mod ops;
mod photo;
mod plan;
mod process;
mod program;
mod proto;
mod runtime;
mod safetensors;
mod scalar;
mod session;
mod tapes;
mod tensor;
mod to_ruby;
#[cfg(feature = "tokenizer")]
mod tokenizer;
mod types;
mod zip;

use magnus::{prelude::*, RClass, RModule, Ruby, TypedData};

use crate::hooks;

pub fn init(ruby: &Ruby) -> Result<(), magnus::Error> {
    let root = ruby.define_module("TensorFlow")?;
    let native = root.define_module("Native")?;
    native.define_singleton_method("register_hooks", magnus::function!(hooks::register, 1))?;
    process::init(native)?;
    runtime::init(native)?;
    types::init(native)?;
    tensor::init(ruby, root, native)?;
    binary::init(ruby, native)?;
    ops::init(native)?;
    call::init(ruby, native)?;
    cancellation::init(ruby, native)?;
    dependents::init(ruby, native)?;
    arrivals::init(ruby, native)?;
    dispatch::init(native)?;
    function::init(ruby, native)?;
    function_library::init(ruby, native)?;
    flat_graph::init(native)?;
    program::init(ruby, native)?;
    graph::init(ruby, native)?;
    plan::init(ruby, native)?;
    session::init(ruby, native)?;
    lite_converter::init(native)?;
    lite_model::init(ruby, native)?;
    lite_runner::init(ruby, native)?;
    proto::init(native)?;
    files::init(native)?;
    photo::init(native)?;
    csv::init(ruby, native)?;
    safetensors::init(native)?;
    #[cfg(feature = "tokenizer")]
    tokenizer::init(ruby, native)?;
    zip::init(ruby, native)?;
    hdf5::init(ruby, native)
}

/// Defines the class whose instances wrap a `T`.
fn define_wrapper<T: TypedData>(
    ruby: &Ruby,
    under: RModule,
    name: &str,
) -> Result<RClass, magnus::Error> {
    under.define_class(name, ruby.class_object())?;
    // magnus looks the class up at first use, and panics if a Timeout or a signal arrives just
    // then.
    Ok(T::class(ruby))
}
