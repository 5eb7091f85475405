//! Finds an op's signature by its Symbol, and describes it to Ruby.

use std::sync::{Arc, Mutex};

use magnus::rb_sys::AsRawId;
use magnus::value::{Id, Opaque, StaticSymbol};
use magnus::{function, prelude::*, RArray, RModule, Ruby, Symbol};
use rustc_hash::{FxBuildHasher, FxHashMap};
use tensorflow_core::host_ops;
use tensorflow_core::locking::lock;
use tensorflow_core::tf::library;
use tensorflow_core::tf::registry::{Arg, ArgType, AttrSpec, Registry, Signature};

use super::attrs;
use super::guard::Guard;
use super::runtime::context;
use super::types::dtype_symbol;
use crate::error::{CoreError, Result};

#[derive(Clone)]
pub struct Op {
    pub signature: Arc<Signature>,
    pub name: Opaque<StaticSymbol>,
    pub guard: Guard,
}

// Only threads that hold the GVL take these locks, and none calls Ruby meanwhile, so nobody ever
// waits.
static REGISTRY: Mutex<Option<Arc<Registry>>> = Mutex::new(None);
static OPS: Mutex<FxHashMap<rb_sys::ID, Op>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("op_names", function!(op_names, 0))?;
    native.define_singleton_method("describe_op", function!(describe_op, 1))
}

fn registry(ruby: &Ruby) -> Result<Arc<Registry>> {
    context(ruby)?;
    Ok(loaded_registry()?)
}

/// For a caller that already has a context.
pub fn loaded_registry() -> Result<Arc<Registry>, CoreError> {
    let mut cached = lock(&REGISTRY);
    let registry = match &mut *cached {
        Some(registry) => registry,
        None => cached.insert(Arc::new(Registry::read()?)),
    };
    Ok(Arc::clone(registry))
}

/// After a library has loaded, which may define ops anew.
pub fn forget_definitions() {
    *lock(&REGISTRY) = None;
    lock(&OPS).clear();
}

#[inline]
pub fn find(ruby: &Ruby, name: Symbol) -> Result<Op> {
    let key = Id::from(name).as_raw();
    if let Some(op) = lock(&OPS).get(&key) {
        return Ok(op.clone());
    }
    let op = Op {
        signature: Arc::new(read_signature(ruby, &name.name()?)?),
        name: name.to_static().into(),
        guard: Guard::of(ruby, name)?,
    };
    lock(&OPS).insert(key, op.clone());
    Ok(op)
}

/// An op that can run on the host does not load the library just for its signature.
fn read_signature(ruby: &Ruby, name: &str) -> Result<Signature> {
    match host_ops::signature(name).filter(|_| !library::is_loaded()) {
        Some(signature) => Ok(signature),
        None => Ok(registry(ruby)?.signature(name)?),
    }
}

fn op_names(ruby: &Ruby) -> Result<RArray> {
    Ok(ruby.ary_from_iter(registry(ruby)?.names().map(|name| ruby.sym_new(name))))
}

/// Inputs, outputs and attrs as Arrays of fields, and whether the op is stateful.
fn describe_op(ruby: &Ruby, name: Symbol) -> Result<(RArray, RArray, RArray, bool)> {
    let signature = registry(ruby)?.signature(&name.name()?)?;
    let attr_name = |index: usize| ruby.str_new(&signature.attrs[index].name).as_value();
    let arg = |arg: &Arg| {
        let dtype = match arg.dtype {
            ArgType::Fixed(dtype) => dtype_symbol(ruby, dtype).as_value(),
            ArgType::Attr(index) | ArgType::ListAttr(index) => attr_name(index),
        };
        (
            ruby.sym_new(arg.name.as_str()),
            dtype,
            arg.is_list(),
            arg.length_attr.map(attr_name),
        )
    };
    let attr = |spec: &AttrSpec| {
        let default = spec
            .default
            .as_ref()
            .map(|default| attrs::to_ruby(ruby, default));
        let usable = spec
            .allowed
            .iter()
            .filter(|option| option.as_type().is_none_or(|dtype| dtype.is_known()));
        let allowed = ruby.ary_from_iter(usable.map(|option| attrs::to_ruby(ruby, option)));
        (
            ruby.sym_new(spec.name.as_str()),
            ruby.str_new(&spec.kind_name),
            spec.required,
            default,
            allowed,
        )
    };
    let args = |args: &[Arg]| ruby.ary_from_iter(args.iter().map(arg));
    let attrs = ruby.ary_from_iter(signature.attrs.iter().map(attr));
    Ok((
        args(&signature.inputs),
        args(&signature.outputs),
        attrs,
        signature.stateful,
    ))
}
