//! `Native::FunctionLibrary`: the functions and the constants of a SavedModel's graph.

use std::cell::RefCell;

use magnus::{function, method, prelude::*, RArray, RHash, RModule, RString, Ruby, Value};
use tensorflow_core::imported::body::{Body, Node, Reader, Work};
use tensorflow_core::imported::library::{Imported, Library};
use tensorflow_core::imported::program;
use tensorflow_core::tf::attr::Attr;
use tensorflow_core::tf::call::Call;

use super::function::Function;
use super::program::Program;
use super::runtime::context;
use super::tensor::Tensor;
use super::types::dtype_symbol;
use super::{attrs, ops};
use crate::error::Result;
use crate::vm::gvl::without_gvl;
use crate::vm::memory::ReportedMemory;
use crate::vm::strings;

#[magnus::wrap(class = "TensorFlow::Native::FunctionLibrary", free_immediately)]
struct FunctionLibrary {
    inner: Library,
    imported: RefCell<Imported>,
    memory: ReportedMemory,
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<FunctionLibrary>(ruby, native, "FunctionLibrary")?;
    class.define_singleton_method("new", function!(FunctionLibrary::new, 1))?;
    class.define_method("function", method!(FunctionLibrary::function, 1))?;
    class.define_method("program", method!(FunctionLibrary::program, 1))?;
    class.define_method("body", method!(FunctionLibrary::body, 1))?;
    class.define_method("constant", method!(FunctionLibrary::constant, 1))?;
    class.define_method("op_types", method!(FunctionLibrary::op_types, 1))?;
    class.define_method(
        "gradient_function",
        method!(FunctionLibrary::gradient_function, 1),
    )
}

impl FunctionLibrary {
    fn new(ruby: &Ruby, graph_def: RString) -> Result<Self> {
        let bytes = strings::share(graph_def);
        Ok(Self {
            inner: without_gvl(ruby, || Library::read(&bytes))??,
            imported: RefCell::default(),
            memory: ReportedMemory::new(ruby, 2 * bytes.len()),
        })
    }

    fn function(ruby: &Ruby, own: &Self, name: String) -> Result<Function> {
        context(ruby)?;
        let function = own.inner.import(&name, &mut own.imported.borrow_mut())?;
        Ok(Function::new(ruby, function, own.memory.bytes()))
    }

    /// nil where the function cannot be one, or where TensorFlow has several devices to choose from.
    fn program(ruby: &Ruby, own: &Self, name: String) -> Result<Option<Program>> {
        let (context, registry) = (context(ruby)?, ops::loaded_registry()?);
        if !context.has_single_device() {
            return Ok(None);
        }
        let library = &own.inner;
        let plan = || program::Program::plan(Reader::new(library, context, &registry), &name);
        let planned = without_gvl(ruby, plan)?;
        Ok(planned.map(|inner| Program::new(ruby, inner, library.follows_shapes(&name))))
    }

    /// A Hash with the fields of a `Body`.
    fn body(ruby: &Ruby, own: &Self, name: String) -> Result<RHash> {
        let (context, registry) = (context(ruby)?, ops::loaded_registry()?);
        let library = &own.inner;
        let read = || Reader::new(library, context, &registry).read(&name);
        body_to_ruby(ruby, &without_gvl(ruby, read)??)
    }

    fn constant(ruby: &Ruby, own: &Self, name: String) -> Result<Value> {
        let (context, registry) = (context(ruby)?, ops::loaded_registry()?);
        let value = own.inner.constant(context, &registry, &name)?;
        Ok(Tensor::wrap(ruby, value))
    }

    fn op_types(&self, names: Vec<String>) -> Result<Vec<String>> {
        let types = self.inner.op_types(names)?;
        Ok(types.into_iter().map(String::from).collect())
    }

    fn gradient_function(&self, op_type: String) -> Option<String> {
        self.inner.gradient_function(&op_type).map(String::from)
    }
}

fn body_to_ruby(ruby: &Ruby, body: &Body) -> Result<RHash> {
    let nodes = ruby.ary_new();
    for node in &body.nodes {
        nodes.push(node_to_ruby(ruby, node)?)?;
    }
    let dtypes = body.dtypes.iter().map(|&dtype| dtype_symbol(ruby, dtype));
    let hash = ruby.hash_new();
    hash.aset(ruby.sym_new("argument_count"), body.argument_count)?;
    hash.aset(ruby.sym_new("argument_names"), body.argument_names.clone())?;
    hash.aset(ruby.sym_new("dtypes"), ruby.ary_from_iter(dtypes))?;
    hash.aset(ruby.sym_new("nodes"), nodes)?;
    hash.aset(ruby.sym_new("outputs"), body.outputs.clone())?;
    hash.aset(ruby.sym_new("compiled"), body.compiled)?;
    Ok(hash)
}

/// It has `constant`, or `function`, or else `op`, `attrs` and `functions`.
fn node_to_ruby(ruby: &Ruby, node: &Node) -> Result<RHash> {
    let hash = ruby.hash_new();
    let set = |key: &str, value: Value| hash.aset(ruby.sym_new(key), value);
    set("name", ruby.into_value(node.name.as_str()))?;
    set("inputs", ruby.into_value(node.inputs.clone()))?;
    set("output_count", ruby.into_value(node.outputs.len()))?;
    set("gradient_type", ruby.into_value(node.gradient_type.clone()))?;
    match &node.work {
        Work::Constant(value) => set("constant", Tensor::wrap(ruby, value.clone()))?,
        Work::Function(name) => set("function", ruby.into_value(name.as_str()))?,
        Work::Op(call, functions) => {
            set("op", ruby.sym_new(&*call.signature.name).as_value())?;
            set("inputs", grouped(ruby, call, &node.inputs).as_value())?;
            set("attrs", attrs_to_ruby(ruby, call)?.as_value())?;
            let by_attr = ruby.hash_new();
            for (index, names) in functions {
                let spec = &call.signature.attrs[*index];
                let key = ruby.sym_new(&*spec.name);
                match spec.is_list {
                    true => by_attr.aset(key, names.clone())?,
                    false => by_attr.aset(key, names.first().cloned())?,
                }
            }
            set("functions", by_attr.as_value())?;
        }
    }
    Ok(hash)
}

/// As `op` takes them: an Array for each input that is a list.
fn grouped(ruby: &Ruby, call: &Call, mut values: &[usize]) -> RArray {
    ruby.ary_from_iter(call.signature.inputs.iter().map(|arg| {
        let (own, rest) = values.split_at(call.arg_len(arg));
        values = rest;
        match arg.is_list() {
            true => ruby.into_value(own.to_vec()),
            false => ruby.into_value(own[0]),
        }
    }))
}

fn attrs_to_ruby(ruby: &Ruby, call: &Call) -> Result<RHash> {
    let hash = ruby.hash_new();
    for (spec, attr) in call.signature.attrs.iter().zip(&call.attrs) {
        let value = match attr {
            // A separator or a pattern may hold any bytes.
            Some(Attr::Text(text)) => strings::new_binary(ruby, text)?,
            Some(other) => attrs::to_ruby(ruby, other),
            None => continue,
        };
        hash.aset(ruby.sym_new(&*spec.name), value)?;
    }
    Ok(hash)
}
