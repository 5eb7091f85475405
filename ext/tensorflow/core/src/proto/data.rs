//! Any message as a tree of named fields, which the bindings turn into a Ruby Hash and back.

use std::borrow::Cow;

use prost::Message;

use super::Bytes;
use crate::error::{invalid, Error, Result};

/// A `string` field. It is declared as bytes, so that a name which is not UTF-8 fails no load.
pub type Text = Vec<u8>;

#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Absent,
    Bool(bool),
    Integer(i64),
    Float(f64),
    /// The name of a field.
    Name(Cow<'static, str>),
    /// Only decoding gives it. Invalid UTF-8 has been replaced.
    Text(String),
    Bytes(Bytes),
    List(Vec<Data>),
    /// A message, whose keys are names, or a map.
    Pairs(Vec<(Data, Data)>),
}

/// A type that a field can have.
pub trait Field: Sized {
    fn into_data(self) -> Data;
    fn from_data(data: Data) -> Result<Self>;
}

fn expected(what: &str) -> Error {
    invalid!("expected {what}")
}

impl Data {
    pub(super) fn into_pairs(self) -> Result<Vec<(Self, Self)>> {
        match self {
            Self::Pairs(pairs) => Ok(pairs),
            _ => Err(expected("a Hash")),
        }
    }

    pub(super) fn into_name(self) -> Result<Cow<'static, str>> {
        match self {
            Self::Name(name) => Ok(name),
            _ => Err(expected("a Symbol as a field's name")),
        }
    }
}

impl Field for bool {
    fn into_data(self) -> Data {
        Data::Bool(self)
    }

    fn from_data(data: Data) -> Result<Self> {
        match data {
            Data::Bool(flag) => Ok(flag),
            _ => Err(expected("true or false")),
        }
    }
}

macro_rules! integers {
    ($($int:ty)*) => { $(
        impl Field for $int {
            fn into_data(self) -> Data {
                Data::Integer(self.into())
            }

            fn from_data(data: Data) -> Result<Self> {
                let Data::Integer(int) = data else { return Err(expected("an Integer")) };
                int.try_into().map_err(|_| invalid!("{int} is out of range"))
            }
        }
    )* };
}
integers!(i32 i64 u32);

macro_rules! floats {
    ($($float:ty)*) => { $(
        impl Field for $float {
            fn into_data(self) -> Data {
                Data::Float(self.into())
            }

            fn from_data(data: Data) -> Result<Self> {
                let Data::Float(float) = data else { return Err(expected("a Float")) };
                Ok(float as Self)
            }
        }
    )* };
}
floats!(f32 f64);

impl<T: Field> Field for Box<T> {
    fn into_data(self) -> Data {
        (*self).into_data()
    }

    fn from_data(data: Data) -> Result<Self> {
        T::from_data(data).map(Box::new)
    }
}

impl Field for Bytes {
    fn into_data(self) -> Data {
        Data::Bytes(self)
    }

    fn from_data(data: Data) -> Result<Self> {
        match data {
            Data::Bytes(bytes) => Ok(bytes),
            Data::Text(text) => Ok(text.into()),
            _ => Err(expected("a String")),
        }
    }
}

impl Field for Text {
    fn into_data(self) -> Data {
        Data::Text(String::from_utf8_lossy(&self).into_owned())
    }

    fn from_data(data: Data) -> Result<Self> {
        Bytes::from_data(data).map(Vec::from)
    }
}

impl<T: Field> Field for Option<T> {
    fn into_data(self) -> Data {
        self.map_or(Data::Absent, T::into_data)
    }

    fn from_data(data: Data) -> Result<Self> {
        match data {
            Data::Absent => Ok(None),
            present => T::from_data(present).map(Some),
        }
    }
}

impl<T: Field> Field for Vec<T> {
    fn into_data(self) -> Data {
        Data::List(self.into_iter().map(T::into_data).collect())
    }

    fn from_data(data: Data) -> Result<Self> {
        match data {
            Data::List(items) => items.into_iter().map(T::from_data).collect(),
            _ => Err(expected("an Array")),
        }
    }
}

// On the wire a map is a repeated message with a key and a value. We declare those entries
// ourselves, since prost's own maps refuse keys that are not UTF-8.

/// Of a `map<string, M>`.
#[derive(Message)]
pub struct Entry<M: Message + Default + std::fmt::Debug> {
    #[prost(bytes = "vec", tag = 1)]
    key: Text,
    #[prost(message, required, tag = 2)]
    value: M,
}

/// Of a map from strings to messages that stay serialised.
#[derive(Message)]
pub struct BytesEntry {
    #[prost(bytes = "vec", tag = 1)]
    key: Text,
    #[prost(bytes = "bytes", tag = 2)]
    value: Bytes,
}

/// Of a `map<int32, string>`.
#[derive(Message)]
pub struct NumberedEntry {
    #[prost(int32, tag = 1)]
    key: i32,
    #[prost(bytes = "vec", tag = 2)]
    value: Text,
}

macro_rules! map_conversions {
    ($entry:ident) => {
        fn into_data(self) -> Data {
            let to_pair = |$entry { key, value }| (Field::into_data(key), Field::into_data(value));
            Data::Pairs(self.into_iter().map(to_pair).collect())
        }

        fn from_data(data: Data) -> Result<Self> {
            let mut entries = Vec::new();
            for (key, value) in data.into_pairs()? {
                let key = Field::from_data(key)?;
                let value = Field::from_data(value)?;
                entries.push($entry { key, value });
            }
            Ok(entries)
        }
    };
}

impl<M: Message + Default + std::fmt::Debug + Field> Field for Vec<Entry<M>> {
    map_conversions!(Entry);
}

impl Field for Vec<BytesEntry> {
    map_conversions!(BytesEntry);
}

impl Field for Vec<NumberedEntry> {
    map_conversions!(NumberedEntry);
}

/// Declares prost messages that also convert to and from `Data`, under their fields' names.
macro_rules! messages {
    ($(
        $(#[$about:meta])*
        pub struct $name:ident {
            $($(#[$encoding:meta])* pub $field:ident: $type:ty,)*
        }
    )*) => { $(
        $(#[$about])*
        #[derive(prost::Message)]
        pub struct $name {
            $($(#[$encoding])* pub $field: $type,)*
        }

        impl $crate::proto::data::Field for $name {
            fn into_data(self) -> $crate::proto::data::Data {
                use $crate::proto::data::Data;
                Data::Pairs(vec![
                    $((Data::Name(stringify!($field).into()), self.$field.into_data()),)*
                ])
            }

            fn from_data(data: $crate::proto::data::Data) -> $crate::error::Result<Self> {
                use $crate::{error::invalid, proto::data::Field};
                let mut message = Self::default();
                for (key, value) in data.into_pairs()? {
                    let name = key.into_name()?;
                    let named = |error: $crate::error::Error| error.within(&name);
                    match &*name {
                        $(stringify!($field) => {
                            message.$field = Field::from_data(value).map_err(named)?;
                        })*
                        _ => return Err(invalid!("{} has no field {name}", stringify!($name))),
                    }
                }
                Ok(message)
            }
        }
    )* };
}
pub(super) use messages;
