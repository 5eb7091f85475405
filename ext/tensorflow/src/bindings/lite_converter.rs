//! The Lite converter. lib/tensorflow/conversion/ calls it, in a child process.

use magnus::{function, prelude::*, RModule, RString, Ruby, Value};
use tensorflow_core::lite::{outline, unchecked};
use tensorflow_core::tf::lite_converter;

use super::runtime;
use crate::error::Result;
use crate::vm::gvl::without_gvl;
use crate::vm::strings;

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("convert_to_lite", function!(convert, 2))?;
    native.define_singleton_method("lite_custom_ops", function!(custom_ops, 1))?;
    native.define_singleton_method("lite_unchecked_ops", function!(unchecked_ops, 1))
}

fn convert(ruby: &Ruby, model_flags: RString, converter_flags: RString) -> Result<Value> {
    runtime::context(ruby)?;
    let model_flags = strings::share(model_flags);
    let converter_flags = strings::share(converter_flags);
    let file = without_gvl(ruby, || {
        lite_converter::convert(&model_flags, &converter_flags)
    })??;
    Ok(strings::new_binary(ruby, &file)?)
}

fn custom_ops(file: RString) -> Result<Vec<String>> {
    let names = outline::custom_ops(&strings::share(file))?;
    Ok(Vec::from_iter(names))
}

fn unchecked_ops(file: RString) -> Result<Vec<&'static str>> {
    Ok(unchecked::unchecked_ops(&strings::share(file))?)
}
