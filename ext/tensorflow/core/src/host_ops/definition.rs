//! Reads the table's short form of an op's definition, such as
//! `input: T, axes: Tidx -> output: T; keep_dims: bool = false; T: floats; Tidx: indices = int32`.
//!
//! An input's type is a dtype or an attr, and `N * T` is a list. An attr's kind is `type` for any
//! dtype, the dtypes and groups that it allows, the quoted texts that it allows, `bool`, `int` or
//! `list(int)`. `>= 2` is a minimum. The text is our own, so a mistake in it panics, and a test
//! compares each with the library's.

use crate::proto::ops::{ArgDef, AttrDef, AttrValue, OpDef};
use crate::tf::attr::Attr;
use crate::tf::dtype::DType;

const GROUPS: [(&str, &str); 8] = [
    ("floats", "bfloat16 half float double"),
    ("signed", "int8 int16 int32 int64"),
    ("integers", "signed uint8 uint16 uint32 uint64"),
    ("reals", "floats integers"),
    ("complex", "complex64 complex128"),
    ("numbers", "reals complex"),
    ("quantized", "qint8 quint8 qint16 quint16 qint32"),
    ("indices", "int32 int64"),
];

pub fn parse(name: &str, text: &str) -> OpDef {
    let mut parts = text.split("; ");
    let arguments = parts.next().and_then(|first| first.split_once(" -> "));
    let (inputs, outputs) = arguments.expect("a definition has an arrow");
    OpDef {
        name: name.into(),
        input_arg: inputs.split(", ").map(argument).collect(),
        output_arg: outputs.split(", ").map(argument).collect(),
        attr: parts.map(attr).collect(),
        ..OpDef::default()
    }
}

fn argument(text: &str) -> ArgDef {
    let (name, kind) = text.split_once(": ").expect("an argument has a type");
    let (length, kind) = kind.split_once(" * ").unwrap_or(("", kind));
    let dtype = DType::from_name(kind);
    ArgDef {
        name: name.into(),
        dtype: dtype.map_or(0, |dtype| dtype.0),
        type_attr: if dtype.is_some() { "" } else { kind }.into(),
        number_attr: length.into(),
        ..ArgDef::default()
    }
}

fn attr(text: &str) -> AttrDef {
    let (name, rest) = text.split_once(": ").expect("an attr has a kind");
    let (rest, default) = split_off(rest, " = ");
    let (kind, minimum) = split_off(rest, " >= ");
    let lists_values = !["type", "bool", "int", "list(int)"].contains(&kind);
    let listed_kind = if kind.starts_with('\'') {
        "string"
    } else {
        "type"
    };
    AttrDef {
        name: name.into(),
        kind: if lists_values { listed_kind } else { kind }.into(),
        default_value: default.map(|text| proto(&value(text))),
        has_minimum: minimum.is_some(),
        minimum: minimum.map_or(0, |text| text.parse().expect("a minimum is an integer")),
        allowed_values: lists_values.then(|| proto(&Attr::List(values(kind)))),
    }
}

fn split_off<'a>(text: &'a str, separator: &str) -> (&'a str, Option<&'a str>) {
    match text.split_once(separator) {
        Some((before, after)) => (before, Some(after)),
        None => (text, None),
    }
}

fn values(names: &str) -> Vec<Attr> {
    let expand = |name| match GROUPS.iter().find(|(group, _)| *group == name) {
        Some((_, members)) => values(members),
        None => vec![value(name)],
    };
    names.split(' ').flat_map(expand).collect()
}

fn value(text: &str) -> Attr {
    match text {
        "[]" => Attr::List(Vec::new()),
        "0" => Attr::Int(0),
        "true" | "false" => Attr::Bool(text == "true"),
        quoted if quoted.starts_with('\'') => Attr::Text(quoted.trim_matches('\'').into()),
        name => Attr::Type(DType::from_name(name).expect("a value is a dtype")),
    }
}

fn proto(attr: &Attr) -> AttrValue {
    AttrValue {
        value: Some(attr.to_proto()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host_ops::table::ROWS;
    use crate::proto::ops::Value;
    use crate::testing::registry;

    /// Without the order of the allowed dtypes, and without those that the gem does not know.
    fn comparable(mut definition: OpDef) -> OpDef {
        for allowed in definition
            .attr
            .iter_mut()
            .flat_map(|attr| &mut attr.allowed_values)
        {
            if let Some(Value::List(list)) = &mut allowed.value {
                list.types.retain(|&code| DType(code).is_known());
                list.types.sort_unstable();
                list.types.dedup();
            }
        }
        definition
    }

    #[test]
    fn each_definition_is_the_librarys() {
        for row in ROWS {
            let theirs = registry().definition(row.name).clone();
            assert_eq!(
                comparable(parse(row.name, row.definition)),
                comparable(theirs)
            );
        }
    }
}
