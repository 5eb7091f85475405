//! Protocol buffers as Hashes. The messages are declared in core/src/proto.
//!
//! A message's keys are Symbols, a map is a Hash, and a repeated field is an Array. A decoded Hash
//! has every declared field, with nil for an absent message.

use magnus::value::{Qfalse, Qtrue};
use magnus::{function, prelude::*, Float, RArray, RHash, RModule, RString, Ruby, Symbol, Value};
use tensorflow_core::proto::{self, data::Data};

use super::types::{self, each_pair};
use crate::error::{invalid, Result};
use crate::vm::arrays::items;
use crate::vm::strings;

/// As deep as a reader goes. A Hash that contains itself ends here.
const MAX_DEPTH: usize = 100;

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("decode_proto", function!(decode, 2))?;
    native.define_singleton_method("encode_proto", function!(encode, 2))
}

fn decode(ruby: &Ruby, message: Symbol, bytes: RString) -> Result<Value> {
    let fields = proto::decode(&message.name()?, strings::share(bytes))?;
    to_ruby(ruby, fields)
}

fn encode(ruby: &Ruby, message: Symbol, fields: Value) -> Result<Value> {
    let fields = from_ruby(fields, 0)?;
    let bytes = proto::encode(&message.name()?, fields)?;
    Ok(strings::new_binary(ruby, &bytes)?)
}

fn to_ruby(ruby: &Ruby, data: Data) -> Result<Value> {
    Ok(match data {
        Data::Absent => ruby.qnil().as_value(),
        Data::Bool(flag) => ruby.into_value(flag),
        Data::Integer(integer) => ruby.into_value(integer),
        Data::Float(float) => ruby.into_value(float),
        Data::Name(name) => ruby.sym_new(&*name).as_value(),
        Data::Text(text) => ruby.into_value(text),
        Data::Bytes(bytes) => strings::new_binary(ruby, &bytes)?,
        Data::List(items) => {
            let array = ruby.ary_new_capa(items.len());
            for item in items {
                array.push(to_ruby(ruby, item)?)?;
            }
            array.as_value()
        }
        Data::Pairs(pairs) => {
            let hash = ruby.hash_new();
            for (key, value) in pairs {
                hash.aset(to_ruby(ruby, key)?, to_ruby(ruby, value)?)?;
            }
            hash.as_value()
        }
    })
}

fn from_ruby(value: Value, depth: usize) -> Result<Data> {
    if depth > MAX_DEPTH {
        return Err(invalid!("the message is nested more than {MAX_DEPTH} deep"));
    }
    Ok(if value.is_nil() {
        Data::Absent
    } else if Qtrue::from_value(value).is_some() || Qfalse::from_value(value).is_some() {
        Data::Bool(value.to_bool())
    } else if let Some(float) = Float::from_value(value) {
        Data::Float(float.to_f64())
    } else if let Some(symbol) = Symbol::from_value(value) {
        Data::Name(symbol.name()?)
    } else if let Some(string) = RString::from_value(value) {
        Data::Bytes(strings::share(string))
    } else if let Some(array) = RArray::from_value(value) {
        let converted = items(array).map(|item| from_ruby(item, depth + 1));
        Data::List(converted.collect::<Result<_>>()?)
    } else if let Some(hash) = RHash::from_value(value) {
        Data::Pairs(pairs_from_ruby(hash, depth + 1)?)
    } else {
        Data::Integer(types::integer(value)?)
    })
}

fn pairs_from_ruby(hash: RHash, depth: usize) -> Result<Vec<(Data, Data)>> {
    let mut pairs = Vec::new();
    each_pair(hash, |key, value| {
        pairs.push((from_ruby(key, depth)?, from_ruby(value, depth)?));
        Ok(())
    })?;
    Ok(pairs)
}
